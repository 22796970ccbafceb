"""The words on a page and where they stand, for the invisible layer that is selected and found."""

import ctypes
import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

import pypdfium2
import pypdfium2.raw as pdfium

Line = tuple[str, int, int, int, int, int]
"""Text, left, top, width and height in pixels, and the quarter turns clockwise at which it runs."""

_Box = tuple[float, float, float, float]

# In line heights. A wider gap parts two table cells or columns.
WIDEST_GAP = 0.8
# PDFium's stand-ins for a hyphen at the end of a line.
_HYPHENS = {0x02, 0xFFFE}
_FINE = 1 << 20


@dataclass
class _Run:
    letters: list[str]
    box: _Box
    turns: int

    def take(self, letter: str, box: _Box) -> bool:
        """Add a letter that stands next to the run, on either side: text may run leftward."""
        mine = self.box
        along, across = (1, 0) if self.turns % 2 else (0, 1)
        size = min(mine[across + 2] - mine[across], box[across + 2] - box[across])
        shared = min(mine[across + 2], box[across + 2]) - max(mine[across], box[across])
        gap = max(box[along] - mine[along + 2], mine[along] - box[along + 2])
        if shared < size / 2 or gap > size * WIDEST_GAP:
            return False
        self.letters.append(letter)
        self.box = (
            min(mine[0], box[0]),
            min(mine[1], box[1]),
            max(mine[2], box[2]),
            max(mine[3], box[3]),
        )
        return True


def read_lines(page: pypdfium2.PdfPage, width: int, height: int) -> list[Line]:
    """In reading order, for a picture of the page that has this size."""
    lines = []
    with closing(page.get_textpage()) as text:
        for run in _runs(page, text, _to_pixels(page, width, height)):
            left, top, right, bottom = map(round, run.box)
            # Halves of a character outside the basic plane are joined, and lone halves dropped.
            words = "".join(run.letters).encode("utf-16", "surrogatepass")
            shown = words.decode("utf-16", "ignore").strip()
            if shown and right > 0 and bottom > 0 and left < width and top < height:
                lines.append((shown, left, top, right - left or 1, bottom - top or 1, run.turns))
    return lines


def _runs(
    page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage, place: Callable[[pdfium.FS_RECTF], _Box]
) -> Iterator[_Run]:
    run, rectangle, handle = None, pdfium.FS_RECTF(), text.raw
    for index in range(text.count_chars()):
        code = pdfium.FPDFText_GetUnicode(handle, index)
        letter = "-" if code in _HYPHENS else chr(min(code, 0x10FFFF))
        if letter <= " " or letter.isspace():
            if run and run.letters[-1] != " ":
                run.letters.append(" ")
        elif pdfium.FPDFText_GetLooseCharBox(handle, index, rectangle):
            box = place(rectangle)
            if not math.isfinite(sum(box)) or (run and run.take(letter, box)):
                continue
            if run:
                yield run
            turns = round(pdfium.FPDFText_GetCharAngle(handle, index) / (math.pi / 2))
            run = _Run([letter], box, (turns + page.get_rotation() // 90) % 4)
    if run:
        yield run


def _to_pixels(
    page: pypdfium2.PdfPage, width: int, height: int
) -> Callable[[pdfium.FS_RECTF], _Box]:
    """PDFium knows the page's crop and rotation. Three points tell its whole mapping."""

    def point(x: float, y: float) -> tuple[float, float]:
        across, down = ctypes.c_int(), ctypes.c_int()
        pdfium.FPDF_PageToDevice(page, 0, 0, _FINE, _FINE, 0, x, y, across, down)
        return across.value * width / _FINE, down.value * height / _FINE

    (x0, y0), (x1, y1), (x2, y2) = point(0, 0), point(100, 0), point(0, 100)
    a, b, c, d = (x1 - x0) / 100, (y1 - y0) / 100, (x2 - x0) / 100, (y2 - y0) / 100

    def place(box: pdfium.FS_RECTF) -> _Box:
        left, top, right, bottom = box.left, box.top, box.right, box.bottom
        xa, xb = x0 + a * left + c * top, x0 + a * right + c * bottom
        ya, yb = y0 + b * left + d * top, y0 + b * right + d * bottom
        return min(xa, xb), min(ya, yb), max(xa, xb), max(ya, yb)

    return place
