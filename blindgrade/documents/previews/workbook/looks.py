"""Styles that are worked out once, however many cells share them."""

from functools import cached_property
from typing import Any

from blindgrade.documents.spreadsheetml.areas import Position

from .by_row import ByRow
from .number_formats import is_date_format
from .styles import SIDES, Style
from .text_width import text_measure

PADDING = 5
INDENT = 9


class Layer(ByRow[Style]):
    """Styles laid over cells. Equal ones are one object, and are never changed."""

    def __init__(self) -> None:
        super().__init__()
        self._known: dict[tuple[Any, ...], Style] = {}

    def shared(self, style: Style) -> Style:
        return self._known.setdefault(tuple(style.items()), style)

    def lay_under(self, position: Position, style: Style) -> None:
        """What is there already wins."""
        self[position] = self.shared(style | (self.get(position) or {}))


class Look:
    """A cell's whole style, with what follows from it."""

    def __init__(self, style: Style, default_font: Style) -> None:
        self.style, self._default_font = style, default_font
        self.font = default_font | style
        self.measure = text_measure(self.font)
        self.digit_width = self.measure("0")
        self.code: str = style.get("format", "General")
        self.is_date = is_date_format(self.code)
        self.margins: int = PADDING + INDENT * style.get("indent", 0)
        self.is_one_line = not (style.get("wrap") or style.get("rotation"))
        self.index: int | None = None
        """Its place among the sheet's stored styles, once a cell has used it."""
        self._variants: dict[tuple[str, Any], Look] = {}

    def having(self, key: str, value: Any) -> "Look":
        """None takes the key away."""
        if self.style.get(key) == value:
            return self
        if (key, value) not in self._variants:
            self._variants[key, value] = self._with(self.style | {key: value})
        return self._variants[key, value]

    def aligned(self, usual: str) -> "Look":
        return self if "align" in self.style else self.having("align", usual)

    @cached_property
    def for_number(self) -> "Look":
        return self.aligned("right").having("wrap", None)

    @cached_property
    def for_empty_cell(self) -> "Look":
        return self._with({key: self.style.get(key) for key in ("fill", "diagonal", *SIDES)})

    def _with(self, style: Style) -> "Look":
        return Look({key: value for key, value in style.items() if value}, self._default_font)
