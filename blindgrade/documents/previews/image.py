"""Pictures, redrawn as WebP that every browser shows the same way."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageCms, ImageOps, ImageSequence

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.previews.bitmaps import MEDIA_TYPE, largest_scale
from blindgrade.documents.previews.pages import MOST_PAGES
from blindgrade.documents.previews.result import Part, Preview

READERS = ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP")
# All the frames of an animation are in memory at once.
MOST_ANIMATED_PIXELS = 200_000_000


def preview_image(path: Path, folder: Path) -> Preview:
    try:
        with Image.open(path, formats=READERS) as image:
            pages = _write(image, folder)
    except Image.DecompressionBombError as error:
        raise DocumentError("The picture has too many pixels to be shown.") from error
    except (OSError, SyntaxError, EOFError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise
        raise DocumentError("The picture is damaged and cannot be opened.") from error
    parts = tuple(Part(_target(folder, page["part"]), MEDIA_TYPE) for page in pages)
    return Preview("image", {"pages": pages}, parts)


def _target(folder: Path, index: int) -> Path:
    return folder / f"image-{index + 1}.webp"


def _write(image: Image.Image, folder: Path) -> list[dict[str, Any]]:
    count = getattr(image, "n_frames", 1)
    if count > 1 and image.format in ("GIF", "PNG", "WEBP"):
        return [_write_animation(image, count, _target(folder, 0))]
    # A TIFF's frames are pages. A JPEG's are the camera's extras.
    count = count if image.format == "TIFF" else 1
    if count > MOST_PAGES:
        raise DocumentError(
            f"The file has {count:,} pages, and a preview holds at most {MOST_PAGES:,}."
        )
    pages = []
    for index in range(count):
        image.seek(index)
        page = _for_the_screen(image, largest_scale(*image.size))
        is_photo = image.format in ("JPEG", "MPO")
        # Without loss, quality is the effort spent.
        quality = 90 if is_photo else 25
        page.save(_target(folder, index), lossless=not is_photo, quality=quality, method=2)
        pages.append({"part": index, "width": page.width, "height": page.height})
        if _is_pale_and_transparent(page):
            pages[-1]["pale"] = True
    return pages


def _is_pale_and_transparent(image: Image.Image) -> bool:
    if image.mode != "RGBA":
        return False
    grey, alpha = np.asarray(image.convert("L")), np.asarray(image.getchannel("A"))
    drawn = grey[alpha >= 128]
    return bool(0 < drawn.size < grey.size * 0.9 and (drawn > 220).mean() > 0.5)


def _write_animation(image: Image.Image, count: int, target: Path) -> dict[str, Any]:
    fits = (MOST_ANIMATED_PIXELS / (count * image.width * image.height)) ** 0.5
    scale = min(fits, largest_scale(*image.size))
    frames, durations = [], []
    for frame in ImageSequence.Iterator(image):
        frames.append(_for_the_screen(frame, scale))
        durations.append(round(frame.info.get("duration") or 100))
    first, *rest = frames
    first.save(target, save_all=True, append_images=rest, duration=durations, quality=90, method=2)
    return {"part": 0, "width": first.width, "height": first.height}


def _for_the_screen(image: Image.Image, scale: float) -> Image.Image:
    """Upright, in 8-bit sRGB, no larger than `scale` allows, and without metadata."""
    profile = image.info.get("icc_profile")
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        image = _to_eight_bits(image)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode not in ("CMYK", "L") or mode == "RGBA":
        image = image.convert(mode)
    if profile:
        # Browsers ignore a profile that is broken or does not fit, too.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode=mode)
                or image
            )
    image = image.convert(mode)
    if scale < 1:
        size = (max(1, int(image.width * scale)), max(1, int(image.height * scale)))
        image = image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
    image.info = {}
    return image


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a deep grey picture white."""
    values = np.nan_to_num(np.asarray(image, dtype=np.float32))
    white = 65535 if image.mode.startswith("I;16") else max(float(values.max()), 1)
    return Image.fromarray((values * (255 / white)).clip(0, 255).round().astype(np.uint8))
