"""Estimates of how wide text is, in CSS pixels. They do not depend on the fonts installed."""

from collections.abc import Callable
from unicodedata import bidirectional, east_asian_width

from reportlab.pdfbase.pdfmetrics import stringWidth

from .styles import Style

PIXELS_PER_POINT = 96 / 72

# Against Helvetica, by the start of the font's name.
_RELATIVE_WIDTHS = {
    "calibri": 0.912,
    "carlito": 0.912,
    "aptos narrow": 0.912,
    "arial narrow": 0.912,
    "times": 0.9,
    "verdana": 1.15,
    "courier": 1.15,
}


class _Widths(dict[str, float]):
    """Of characters, in ems."""

    def __init__(self, font: str) -> None:
        self._font = font

    def __missing__(self, character: str) -> float:
        if character.isascii():
            self[character] = stringWidth(character, self._font, 1)
        else:
            self[character] = 1.2 if east_asian_width(character) in "WF" else 0.6
        return self[character]


_REGULAR, _BOLD = _Widths("Helvetica"), _Widths("Helvetica-Bold")


def text_measure(style: Style) -> Callable[[str], float]:
    width_of = (_BOLD if style.get("bold") else _REGULAR).__getitem__
    scale = _relative_width(style["font"]) * float(style["size"]) * PIXELS_PER_POINT
    return lambda text: sum(map(width_of, text)) * scale


def reads_leftwards(text: str) -> bool:
    """Whether its first letter is of a right-to-left script."""
    if text.isascii():
        return False
    return next((kind for kind in map(bidirectional, text) if kind in ("L", "R", "AL")), "L") != "L"


def _relative_width(font: str) -> float:
    name = font.lower()
    return next((width for start, width in _RELATIVE_WIDTHS.items() if name.startswith(start)), 1)
