import io
import random

import pytest
from PIL import ExifTags, Image, ImageCms, ImageSequence

from tests.marked_files import MARKER, exif, xmp

WIDE_MARKER = MARKER.encode("utf-16-be")


def noise(seed=0, mode="RGB"):
    return Image.frombytes("RGB", (33, 17), random.Random(seed).randbytes(33 * 17 * 3)).convert(
        mode
    )


def frames(path):
    with Image.open(path) as image:
        return [
            (frame.convert("RGBA").tobytes(), frame.size, frame.info.get("duration"))
            for frame in ImageSequence.Iterator(image)
        ]


def marked_profile():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace("No copyright".encode("utf-16-be"), WIDE_MARKER)


ANIMATED = {"save_all": True, "append_images": [noise(1)], "duration": 70}


@pytest.mark.parametrize(
    ("extension", "mode", "options"),
    [
        ("png", "RGBA", {}),
        ("png", "P", {"transparency": 0}),
        ("png", "RGB", ANIMATED),
        ("jpg", "RGB", {"progressive": True, "restart_marker_blocks": 1}),
        ("jpg", "CMYK", {}),
        ("gif", "RGB", ANIMATED),
        ("webp", "RGBA", {"lossless": True}),
        ("webp", "RGB", ANIMATED),
        ("tiff", "RGB", {"compression": "tiff_lzw"}),
        ("tiff", "RGB", {"compression": "jpeg"}),
        ("tiff", "I;16B", {"big_tiff": False}),
        ("tiff", "RGB", {"big_tiff": True}),
        ("tiff", "RGB", {"save_all": True, "append_images": [noise(1)]}),
        ("bmp", "P", {}),
        ("bmp", "RGB", {}),
    ],
)
def test_every_pixel_of_every_frame_stays(tmp_path, scrubbed, extension, mode, options):
    source = tmp_path / f"work.{extension}"
    picture = noise(mode="L").convert(mode) if mode == "I;16B" else noise(mode=mode)
    picture.save(source, exif=exif(MARKER), xmp=xmp(MARKER), comment=MARKER, **options)
    before = frames(source)
    source.write_bytes(source.read_bytes() + MARKER.encode())
    assert frames(scrubbed(source)) == before


@pytest.mark.parametrize("extension", ["png", "jpg", "webp", "tiff"])
def test_orientation_and_colour_stay(tmp_path, scrubbed, extension):
    source, profile = tmp_path / f"work.{extension}", marked_profile()
    assert WIDE_MARKER in profile
    noise().save(source, exif=exif(MARKER, orientation=6), icc_profile=profile)
    with Image.open(scrubbed(source)) as copy:
        assert copy.getexif()[ExifTags.Base.Orientation] == 6
        kept = copy.info["icc_profile"]
    lab = ImageCms.createProfile("LAB")
    before, after = (
        ImageCms.profileToProfile(noise(), io.BytesIO(each), lab, outputMode="LAB").tobytes()
        for each in (profile, kept)
    )
    assert after == before


def test_damage_among_the_pixels_is_refused(tmp_path, refusal):
    source = tmp_path / "work.bmp"
    noise().save(source)
    source.write_bytes(source.read_bytes()[:-200])
    assert refusal(source) == "The image is damaged and cannot be read."


def test_a_picture_with_too_many_pixels_is_refused(tmp_path, refusal, monkeypatch):
    noise().save(tmp_path / "work.png")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert refusal(tmp_path / "work.png") == "The image has too many pixels to open safely."
