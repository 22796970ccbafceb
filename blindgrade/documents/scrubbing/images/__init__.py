"""Pictures are rebuilt from the blocks that draw them. Pixels are never encoded again."""

from pathlib import Path

from PIL import Image

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.images.bmp import scrub_bmp
from blindgrade.documents.scrubbing.images.gif import scrub_gif
from blindgrade.documents.scrubbing.images.jpeg import scrub_jpeg
from blindgrade.documents.scrubbing.images.png import scrub_png
from blindgrade.documents.scrubbing.images.tiff import scrub_tiff
from blindgrade.documents.scrubbing.images.webp import scrub_webp
from blindgrade.documents.scrubbing.nesting import Nesting

_SCRUBBERS = {
    ".bmp": scrub_bmp,
    ".gif": scrub_gif,
    ".jpg": scrub_jpeg,
    ".png": scrub_png,
    ".tiff": scrub_tiff,
    ".webp": scrub_webp,
}


def scrub_image(data: bytes, extension: str, nesting: Nesting) -> bytes:
    return _SCRUBBERS[extension](data, nesting)


def check_decodes(path: Path) -> None:
    """Copying blocks does not notice damage inside them."""
    try:
        with Image.open(path) as image:
            image.draft(None, (1, 1))
            image.load()
    except Image.DecompressionBombError as error:
        raise DocumentError("The image has too many pixels to open safely.") from error
