"""What each cell shows, as the JSON that is stored."""

import math
from dataclasses import replace
from typing import Any

from blindgrade.documents.spreadsheetml.areas import Area, Position
from blindgrade.documents.spreadsheetml.cells import Cell, ErrorValue
from blindgrade.documents.spreadsheetml.formulas import as_typed

from .digit_formats import format_general
from .number_formats import format_value, is_date_format
from .sheets import Sheet, has_content
from .styles import SIDES, Style, Styles
from .symbol_fonts import in_unicode
from .text_width import text_width

Json = dict[str, Any]

PADDING = 5
INDENT = 9
_WIDEST_FOR_A_NUMBER = 400


class Display:
    """Describes the cells of one sheet, and gathers the styles that they use."""

    def __init__(self, sheet: Sheet, styles: Styles, *, date1904: bool) -> None:
        self._sheet, self._styles, self._date1904 = sheet, styles, date1904
        self._indexes: dict[tuple[Any, ...], int] = {(): 0}
        self._needed_widths: dict[int, int] = {}

    @property
    def used_styles(self) -> list[Style]:
        return [dict(items) for items in self._indexes]

    def style_at(self, position: Position) -> Style:
        sheet = self._sheet
        cell = sheet.cells.get(position)
        index = (
            cell.style if cell else sheet.row(position[0]).style or sheet.column(position[1]).style
        )
        own = self._styles.of_cell(index)
        return sheet.below.get(position, {}) | own | sheet.above.get(position, {})

    def describe(self, position: Position, merge: Area | None = None) -> Json:
        """Empty for a cell with nothing to show."""
        sheet, (row, column) = self._sheet, position
        cell, style = sheet.cells.get(position), self.style_at(position)
        shown: Json = dict(sheet.marks.get(position, ()))
        if merge:
            shown["merge"] = [merge.bottom, merge.right]
            corners = {"right": (row, merge.right), "bottom": (merge.bottom, column)}
            for side, corner in corners.items():
                style[side] = self.style_at(corner).get(side) or style.get(side)
        # Two neighbours share a border, and the earlier one draws it.
        for side, facing, neighbour in (
            ("top", "bottom", (row - 1, column)),
            ("left", "right", (row, column - 1)),
        ):
            if side in style and not merge and self._draws(neighbour, facing, style[side]):
                del style[side]
        if cell and has_content(cell):
            shown |= self._content(cell, style, column, merge)
        else:
            style = {key: style[key] for key in ("fill", *SIDES) if key in style}
        if note := sheet.notes.get(position):
            shown["note"] = note
        if index := self._index(style):
            shown["style"] = index
        return shown

    def widen_columns(self) -> None:
        """Make room for every number, where Excel would show ####."""
        for column, width in self._needed_widths.items():
            self._sheet.columns[column] = replace(self._sheet.column(column), size=width)

    def _draws(self, position: Position, side: str, border: tuple[str, str]) -> bool:
        row, column = self._sheet.row(position[0]), self._sheet.column(position[1])
        in_view = min(position) > 0 and not (row.hidden or column.hidden)
        return in_view and self.style_at(position).get(side) == border

    def _index(self, style: Style) -> int:
        items = tuple(sorted(item for item in style.items() if item[1]))
        return self._indexes.setdefault(items, len(self._indexes))

    def _content(self, cell: Cell, style: Style, column: int, merge: Area | None) -> Json:
        """Also completes `style` with what depends on the value."""
        value, code = cell.value, style.get("format", "General")
        shown: Json = {"formula": f"={as_typed(cell.formula)}"} if cell.formula else {}
        if value is None:
            # Aligned any other way, a long formula would lose its start.
            style.pop("align", None)
            return shown | {"uncalculated": True}
        text, color, gap = format_value(value, code, date1904=self._date1904)
        if color is not None:
            style["color"] = self._styles.palette.indexed(color)
        font = self._styles.font | style
        columns = range(column, (merge.right if merge else column) + 1)
        margins = PADDING + INDENT * style.get("indent", 0)
        room = sum(self._sheet.column(index).size for index in columns) - margins

        if isinstance(value, float):
            style.setdefault("align", "right")
            style.pop("wrap", None)
            if code == "General":
                fitting = int(room / text_width("0", font) + 0.5)
                text = format_general(value, max(8, min(11, fitting)))
            shown["value"] = int(value) if value.is_integer() and abs(value) < 1e15 else value
            if is_date_format(code):
                shown["date"] = self._as_entered(value)
        elif isinstance(value, bool | ErrorValue):
            style.setdefault("align", "center")
        elif text != value:
            shown["value"] = value
        elif cell.rich_text is not None:
            runs = self._styles.runs(cell.rich_text)
            runs = [(in_unicode(run, (font | look)["font"]), look) for run, look in runs]
            shown["runs"] = [[run, self._index(look | _undone(look, style))] for run, look in runs]
            text = "".join(run for run, _ in runs)
        else:
            text = in_unicode(text, font["font"])

        shown["text"] = text
        if gap is not None:
            shown["gap"] = gap
        width = 0 if style.get("wrap") or style.get("rotation") else text_width(text[:1000], font)
        if width > room > 0 and style.get("shrink"):
            style["size"] = max(1, math.floor(2 * font["size"] * room / width) / 2)
        elif width > room and not merge and isinstance(value, float):
            needed = min(_WIDEST_FOR_A_NUMBER, math.ceil(width + margins))
            current = self._needed_widths.get(column, self._sheet.column(column).size)
            self._needed_widths[column] = max(current, needed)
        elif width > 0.9 * room and not merge and isinstance(value, str):
            shown["width"] = math.ceil(width + margins)
        return shown

    def _as_entered(self, serial: float) -> str:
        parts = ("yyyy-mm-dd" * (serial >= 1), "hh:mm:ss" * (serial < 1 or serial % 1 > 0))
        return format_value(serial, " ".join(parts).strip(), date1904=self._date1904).text


def _undone(run: Style, cell: Style) -> Style:
    """A run must say so when it is plainer than its cell."""
    return {"plain": any(cell.get(key) and run.get(key) is False for key in ("bold", "italic"))}
