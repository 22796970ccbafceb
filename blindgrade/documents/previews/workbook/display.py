"""What each cell shows, as the JSON that is stored. Millions of cells may pass through here."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any

from blindgrade.documents.spreadsheetml.areas import Area
from blindgrade.documents.spreadsheetml.cells import Cell, ErrorValue
from blindgrade.documents.spreadsheetml.formulas import as_typed

from .digit_formats import format_general
from .looks import Look
from .number_formats import format_value
from .sheets import Sheet, has_content
from .styles import Style, Styles
from .symbol_fonts import in_unicode
from .text_width import reads_leftwards

Json = dict[str, Any]

_WIDEST_FOR_A_NUMBER = 400
_NOTHING: dict[int, Any] = {}


class Display:
    """Describes the cells of one sheet, and gathers the styles that they use."""

    def __init__(self, sheet: Sheet, styles: Styles, *, date1904: bool) -> None:
        self._sheet, self._styles, self._date1904 = sheet, styles, date1904
        self._indexes: dict[tuple[Any, ...], int] = {(): 0}
        self._looks: dict[tuple[int, int, int], Look] = {}
        self._needed_widths: dict[int, int] = {}

    @property
    def used_styles(self) -> list[Style]:
        return [dict(items) for items in self._indexes]

    def look_at(self, row: int, column: int) -> Look:
        sheet = self._sheet
        cell = sheet.cells.rows.get(row, _NOTHING).get(column)
        own = cell.style if cell else sheet.row(row).style or sheet.column(column).style
        below = sheet.below.rows.get(row, _NOTHING).get(column)
        above = sheet.above.rows.get(row, _NOTHING).get(column)
        key = (id(below), own, id(above))
        if (look := self._looks.get(key)) is None:
            style = (below or {}) | self._styles.of_cell(own) | (above or {})
            look = self._looks[key] = Look(style, self._styles.font)
        return look

    def describe(self, row: int, column: int, merge: Area | None) -> Json | None:
        """None for a cell with nothing to show."""
        sheet, look = self._sheet, self.look_at(row, column)
        shown: Json = {"column": column}
        if marks := sheet.marks.rows.get(row, _NOTHING).get(column):
            shown |= marks
        if merge:
            shown["merge"] = [merge.bottom, merge.right]
            for side, corner in ("right", (row, merge.right)), ("bottom", (merge.bottom, column)):
                look = look.having(
                    side, self.look_at(*corner).style.get(side, look.style.get(side))
                )
        else:
            # Two neighbours share a border, and the earlier one draws it.
            if "top" in look.style and self._draws(row - 1, column, "bottom", look.style["top"]):
                look = look.having("top", None)
            if "left" in look.style and self._draws(row, column - 1, "right", look.style["left"]):
                look = look.having("left", None)
        cell = sheet.cells.rows.get(row, _NOTHING).get(column)
        if cell and has_content(cell):
            look = self._content(shown, cell, look, column, merge)
        else:
            look = look.for_empty_cell
        if look.index is None:
            look.index = self._index(look.style)
        if look.index:
            shown["style"] = look.index
        return shown if len(shown) > 1 else None

    def widen_columns(self) -> None:
        """Make room for every number, where Excel would show ####."""
        for column, width in self._needed_widths.items():
            self._sheet.columns[column] = replace(self._sheet.column(column), size=width)

    def _draws(self, row: int, column: int, side: str, border: tuple[str, str]) -> bool:
        if not (row and column) or self._sheet.row(row).hidden or self._sheet.column(column).hidden:
            return False
        return self.look_at(row, column).style.get(side) == border

    def _index(self, style: Style) -> int:
        items = tuple(sorted(item for item in style.items() if item[1]))
        return self._indexes.setdefault(items, len(self._indexes))

    def _content(
        self, shown: Json, cell: Cell, look: Look, column: int, merge: Area | None
    ) -> Look:
        """Adds to `shown`, and gives the look with what depends on the value."""
        value = cell.value
        if cell.formula:
            shown["formula"] = f"={as_typed(cell.formula)}"
        if value is None:
            shown["uncalculated"] = True
            # Aligned any other way, a long formula would lose its start.
            return look.having("align", None)
        room = self._sheet.column(column).size - look.margins
        if merge:
            room += sum(self._sheet.column(at).size for at in range(column + 1, merge.right + 1))
        if isinstance(value, float) and look.code == "General":
            fitting = int(room / look.digit_width + 0.5)
            text = format_general(value, 11 if fitting > 11 else max(8, fitting))
        else:
            text, color, gap = format_value(value, look.code, date1904=self._date1904)
            if color is not None:
                look = look.having("color", self._styles.palette.indexed(color))
            if gap is not None:
                shown["gap"] = gap

        if isinstance(value, float):
            look = look.for_number
            shown["value"] = int(value) if value.is_integer() and abs(value) < 1e15 else value
            if look.is_date:
                shown["date"] = _as_entered(value, self._date1904)
            # A format with a section of its own for zero still shows it.
            if not value and not self._sheet.shows_zeros and look.code.count(";") < 2:
                text = ""
        elif isinstance(value, bool | ErrorValue):
            look = look.aligned("center")
        elif text != value:
            shown["value"] = value
        else:
            text = self._lettered(shown, cell, text, look)
            if reads_leftwards(text):
                look = look.aligned("right").having("leftwards", True)
        shown["text"] = text

        width = look.measure(text[:1000]) if look.is_one_line else 0
        if width <= 0.9 * room:
            return look
        if width > room > 0 and look.style.get("shrink"):
            return look.having("size", max(1, math.floor(2 * look.font["size"] * room / width) / 2))
        if width > room and not merge and isinstance(value, float):
            needed = min(_WIDEST_FOR_A_NUMBER, math.ceil(width + look.margins))
            current = self._needed_widths.get(column, self._sheet.column(column).size)
            self._needed_widths[column] = max(current, needed)
        elif not merge and isinstance(value, str):
            shown["width"] = math.ceil(width + look.margins)
        return look

    def _lettered(self, shown: Json, cell: Cell, text: str, look: Look) -> str:
        """The text as its fonts show it. Rich text also adds its runs to `shown`."""
        if cell.rich_text is None:
            return in_unicode(text, look.font["font"])
        runs = self._styles.runs(cell.rich_text)
        runs = [(in_unicode(run, (look.font | own)["font"]), own) for run, own in runs]
        shown["runs"] = [[run, self._index(own | _undone(own, look.style))] for run, own in runs]
        return "".join(run for run, _ in runs)


@lru_cache(maxsize=16_384)
def _as_entered(serial: float, date1904: bool) -> str:
    parts = ("yyyy-mm-dd" * (serial >= 1), "hh:mm:ss" * (serial < 1 or serial % 1 > 0))
    return format_value(serial, " ".join(parts).strip(), date1904=date1904).text


def _undone(run: Style, cell: Style) -> Style:
    """A run must say so when it is plainer than its cell."""
    return {"plain": any(cell.get(key) and run.get(key) is False for key in ("bold", "italic"))}
