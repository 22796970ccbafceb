"""The words on a page and where they stand, for the invisible layer that is selected and found."""

import ctypes
import math
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

import pypdfium2
import pypdfium2.raw as pdfium

from blindgrade.documents.previews.pdf_comments import typed_words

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
    text: str
    box: _Box
    turns: int

    def touches(self, box: _Box) -> bool:
        """On either side, since text may run leftward."""
        mine = self.box
        along, across = (1, 0) if self.turns % 2 else (0, 1)
        size = min(mine[across + 2] - mine[across], box[across + 2] - box[across])
        shared = min(mine[across + 2], box[across + 2]) - max(mine[across], box[across])
        gap = max(box[along] - mine[along + 2], mine[along] - box[along + 2])
        return shared >= size / 2 and gap <= size * WIDEST_GAP

    def add(self, text: str, box: _Box) -> None:
        mine = self.box
        self.text += text
        self.box = (
            min(mine[0], box[0]),
            min(mine[1], box[1]),
            max(mine[2], box[2]),
            max(mine[3], box[3]),
        )

    def is_leftward(self) -> bool:
        kinds = set(map(unicodedata.bidirectional, self.text[:2]))
        return not self.turns and not kinds.isdisjoint({"R", "AL"})


def read_lines(page: pypdfium2.PdfPage, width: int, height: int) -> list[Line]:
    """In reading order, for a picture of the page that has this size."""
    place = _to_pixels(page, width, height)
    with closing(page.get_textpage()) as text:
        runs = list(_join(_words(page, text, place)))
    # A filled form's values, and text boxes, are drawn but are no part of the page's text.
    for words, frame in typed_words(page):
        runs.append(_Run(" ".join(words.split()), place(frame), page.get_rotation() // 90))
    lines = []
    for run in filter(lambda run: math.isfinite(sum(run.box)), runs):
        left, top, right, bottom = map(round, run.box)
        # Halves of a character outside the basic plane are joined, and lone halves dropped.
        shown = run.text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        if shown and right > 0 and bottom > 0 and left < width and top < height:
            lines.append((shown, left, top, right - left or 1, bottom - top or 1, run.turns))
    return lines


def _words(
    page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage, place: Callable[[pdfium.FS_RECTF], _Box]
) -> list[_Run]:
    words: list[_Run] = []
    rectangle, handle, is_open = pdfium.FS_RECTF(), text.raw, False
    for index in range(text.count_chars()):
        code = pdfium.FPDFText_GetUnicode(handle, index)
        letter = "-" if code in _HYPHENS else chr(min(code, 0x10FFFF))
        if letter <= " " or letter.isspace():
            is_open = False
        elif pdfium.FPDFText_GetLooseCharBox(handle, index, rectangle):
            box = place(rectangle)
            if is_open and words[-1].touches(box):
                words[-1].add(letter, box)
            else:
                turns = round(pdfium.FPDFText_GetCharAngle(handle, index) / (math.pi / 2))
                words.append(_Run(letter, box, (turns + page.get_rotation() // 90) % 4))
            is_open = True
    return words


def _join(words: list[_Run]) -> Iterator[_Run]:
    lines: list[tuple[_Run, list[_Run]]] = []
    for word in words:
        if not lines or not lines[-1][0].touches(word.box):
            lines.append((_Run("", word.box, word.turns), []))
        lines[-1][0].add("", word.box)
        lines[-1][1].append(word)
    for line, members in lines:
        # In a line that is mostly not theirs, PDFium lists right-to-left words from the left.
        ordered = (
            word.text
            for is_leftward, group in groupby(members, key=_Run.is_leftward)
            for word in sorted(group, key=lambda word: -word.box[0] if is_leftward else 0)
        )
        yield _Run(" ".join(ordered), line.box, line.turns)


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
