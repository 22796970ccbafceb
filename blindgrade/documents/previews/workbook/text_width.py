"""Estimates of how wide text is, in CSS pixels. They do not depend on the fonts installed."""

from functools import cache
from unicodedata import east_asian_width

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


def text_width(text: str, style: Style) -> float:
    bold = bool(style.get("bold"))
    ems = sum(_character_width(character, bold) for character in text)
    return float(ems * _relative_width(style["font"]) * style["size"] * PIXELS_PER_POINT)


@cache
def _character_width(character: str, bold: bool) -> float:
    if not character.isascii():
        return 1.2 if east_asian_width(character) in "WF" else 0.6
    return float(stringWidth(character, "Helvetica-Bold" if bold else "Helvetica", 1))


def _relative_width(font: str) -> float:
    name = font.lower()
    return next((width for start, width in _RELATIVE_WIDTHS.items() if name.startswith(start)), 1)
