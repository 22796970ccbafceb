import pytest
from PIL import Image, ImageCms

from blindgrade.documents import DocumentError
from blindgrade.documents.previews.image import preview_image

RED, BLUE = (255, 0, 0), (0, 0, 255)


def shown(tmp_path, image, name, **options):
    image.save(tmp_path / name, **options)
    return [Image.open(part.path) for part in preview_image(tmp_path / name, tmp_path).parts]


def test_a_photo_is_turned_upright_and_carries_no_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    [picture] = shown(tmp_path, Image.new("RGB", (40, 20)), "a.jpg", exif=exif, icc_profile=srgb)
    assert (picture.format, picture.size) == ("WEBP", (20, 40))
    assert {"exif", "icc_profile", "xmp"}.isdisjoint(picture.info)


@pytest.mark.parametrize(
    ("mode", "color", "name", "seen"),
    [
        ("I;16", 32896, "a.png", (128, 128, 128)),
        ("CMYK", (0, 255, 255, 0), "a.tiff", RED),
        ("RGBA", (255, 0, 0, 128), "a.png", (255, 0, 0, 128)),
        ("1", 1, "a.bmp", (255, 255, 255)),
    ],
)
def test_every_kind_of_pixel_keeps_its_color(tmp_path, mode, color, name, seen):
    [picture] = shown(tmp_path, Image.new(mode, (4, 4), color), name)
    assert picture.getpixel((0, 0)) == seen


def test_a_huge_picture_is_scaled_down(tmp_path):
    [picture] = shown(tmp_path, Image.new("L", (32_000, 100)), "a.png")
    assert picture.size == (16_000, 50)


def test_a_tiff_shows_every_page_and_a_gif_still_moves(tmp_path):
    red, blue = (Image.new("RGB", (4, 4), color) for color in (RED, BLUE))
    pages = shown(tmp_path, red, "a.tiff", save_all=True, append_images=[blue])
    assert [page.getpixel((0, 0)) for page in pages] == [RED, BLUE]
    [animation] = shown(tmp_path, red.copy(), "a.gif", save_all=True, append_images=[blue.copy()])
    assert animation.n_frames == 2


def test_a_damaged_picture_is_refused(tmp_path):
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\nnonsense")
    with pytest.raises(DocumentError, match="The picture is damaged"):
        preview_image(tmp_path / "a.png", tmp_path)
