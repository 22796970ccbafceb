"""Fonts, and the width of text in them. Sizes are in points."""

import re
from functools import cache, lru_cache

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

_FAMILY = "DejaVu Sans"  # it comes with matplotlib, so it is the same on every machine
_FALLBACKS = (
    *(f"Noto Sans {script}" for script in ("CJK JP", "Devanagari", "Bengali", "Tamil", "Thai")),
    *("Hiragino Sans", "Apple SD Gothic Neo", "Microsoft YaHei", "Malgun Gothic", "Symbola"),
)
_PIECES = re.compile(r"[^ /_-]*[ /_-]|[^ /_-]+")


def printable(text: str) -> str:
    """On one line, and with nothing that XML forbids."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text).split())


def font_for(text: str, size: float, *, bold: bool = False) -> FontProperties:
    is_covered = text.isascii() or _covered().issuperset(map(ord, text))
    families = [_FAMILY, *(() if is_covered else _installed_fallbacks())]
    weight = "bold" if bold else "normal"
    return FontProperties(family=families, style="normal", weight=weight, size=size)


def width_of(text: str, size: float, *, bold: bool = False) -> float:
    """Without kerning, so a little too much."""
    return size * sum(_advance(letter, bold) for letter in text)


def wrapped(text: str, width: float, size: float, *, bold: bool = False) -> list[str]:
    """Nothing is cut off, since two long names may differ only at the end."""
    lines = [""]
    for piece in _PIECES.findall(printable(text)):
        fits_a_line = width_of(piece.rstrip(), size, bold=bold) <= width
        for part in [piece] if fits_a_line else piece:
            if lines[-1] and width_of((lines[-1] + part).rstrip(), size, bold=bold) > width:
                lines.append("")
            lines[-1] += part
    return [line.strip() for line in lines]


@lru_cache(maxsize=8192)
def _advance(letter: str, bold: bool) -> float:
    def measured(text: str) -> float:
        font = font_for(text, 100, bold=bold)
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 100

    # Alone, a letter would measure only its ink, and a space nothing.
    return measured(f"|{letter}|") - measured("||")


@cache
def _covered() -> frozenset[int]:
    return frozenset(get_font(findfont(font_for("", 10))).get_charmap())


@cache
def _installed_fallbacks() -> tuple[str, ...]:
    installed = set(fontManager.get_font_names())
    return tuple(family for family in _FALLBACKS if family in installed)
