"""The pictures that browsers get: WebP of a bounded size, with no metadata."""

import math
import threading
from pathlib import Path

from PIL import Image

MEDIA_TYPE = "image/webp"
MOST_PIXELS = 16_000_000
LONGEST_SIDE = 16_000
MOST_LOSSLESS_COLORS = 4096
MOST_LOSSLESS_BYTES = 400_000

# PDFium is not thread-safe, even across documents.
PDFIUM_LOCK = threading.Lock()


def largest_scale(width: float, height: float) -> float:
    return min(math.sqrt(MOST_PIXELS / (width * height)), LONGEST_SIDE / max(width, height))


def save_page(page: Image.Image, target: Path) -> None:
    """Text and line art compress well without loss. Photographs and scans do not."""
    if page.getcolors(MOST_LOSSLESS_COLORS):
        page.save(target, "WEBP", lossless=True, quality=20, method=1)
        if target.stat().st_size <= MOST_LOSSLESS_BYTES:
            return
    page.save(target, "WEBP", quality=80, method=2)
