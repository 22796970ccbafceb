from bisect import bisect_left, bisect_right
from functools import cache
from itertools import accumulate

from django.utils.html import format_html
from django.utils.safestring import SafeString
from openpyxl.utils import get_column_letter

from blindgrade.documents.previews.workbook.stored import USUAL_ROW_HEIGHT, StoredSheet
from tasks.packets.viewers.source import PreviewSource

from . import css
from .cells import as_entered, bar_background, content, element, joined
from .css import Json

_ABOVE_FROZEN_COLUMNS = 2000
_EMPTY_CELL = SafeString("<td></td>")
_CELL_MARKS = {"note": "noted", "filter": "filtered", "uncalculated": "uncalculated", "bar": "bar"}


class Grid:
    """One sheet, with its hidden rows and columns either closed up or revealed."""

    def __init__(self, source: PreviewSource, stored: StoredSheet, *, reveal: bool) -> None:
        self._source, self._stored, self._reveal = source, stored, reveal
        self._sheet = sheet = stored.description
        self._mirrored = bool(sheet.get("leftwards"))
        self.columns = [column for column in sheet["columns"] if reveal or "hidden" not in column]
        self._numbers = [column["column"] for column in self.columns]
        self._slots = {number: at for at, number in enumerate(self._numbers)}
        self.gutter = 14 + 7 * max(
            3, len(str(sheet["blocks"][-1]["last"] if sheet["blocks"] else 0))
        )
        self._edges = list(accumulate((c["width"] for c in self.columns), initial=self.gutter))
        self.width = self._edges[-1]
        self._frozen = bisect_right(self._numbers, sheet["frozen"][1])
        self._looks = cache(self._look)
        self.font = ";".join(css.declarations(sheet["font"]))

    def letters(self) -> SafeString:
        headings = []
        for at, column in enumerate(self.columns):
            follows_gap = column["column"] != (self._numbers[at - 1] if at else 0) + 1
            names, pin = self._pin(at, at + 1)
            names += ["after-gap"] * follows_gap + ["revealed"] * ("hidden" in column)
            letter = get_column_letter(column["column"])
            headings.append(element("th", letter, class_=" ".join(names), style=";".join(pin)))
        return joined(*headings)

    def rows(self, index: int) -> SafeString:
        stored = self._stored.rows(index)
        rows = [row for row in stored if self._reveal or "hidden" not in row]
        placed = self._place(stored, rows)
        drawings = self._drawings_by_row(index, rows)
        html = []
        for at, row in enumerate(rows):
            follows_gap = row["row"] != (rows[at - 1]["row"] + 1 if at else stored[0]["row"])
            names = ["after-gap"] * follows_gap + ["revealed"] * ("hidden" in row)
            heading = element("th", element("div", str(row["row"])), class_=" ".join(names))
            layer = element("td", joined(*drawings[at]), class_="layer") if at in drawings else ""
            html.append(
                element(
                    "tr",
                    joined(heading, self._cells(placed[at]), layer),
                    class_="fixed" * ("fixed" in row),
                    style=f"--h:{row['height']:d}px" * (row["height"] != USUAL_ROW_HEIGHT),
                )
            )
        return joined(*html)

    def charts(self) -> SafeString:
        """The drawings of a chart sheet, which has no cells to hang them on."""
        return joined(*(self._drawing(drawing, "") for drawing in self._sheet["drawings"]))

    def _look(self, index: int) -> tuple[list[str], list[str]]:
        style = self._sheet["styles"][index]
        return css.classes(style), css.declarations(style, mirrored=self._mirrored)

    def _place(self, stored: list[Json], rows: list[Json]) -> list[dict[int, Json | None]]:
        """Each visible row's cells by visible column. None stands under a merge."""
        numbers = [row["row"] for row in rows]
        placed: list[dict[int, Json | None]] = [{} for _ in rows]
        for row in stored:
            top = bisect_left(numbers, row["row"])
            for cell in row["cells"]:
                if "merge" not in cell:
                    slot = self._slots.get(cell["column"])
                    if slot is not None and (self._reveal or "hidden" not in row):
                        placed[top][slot] = cell
                    continue
                last_row, last_column = cell["merge"]
                left = bisect_left(self._numbers, cell["column"])
                down = range(top, bisect_right(numbers, last_row))
                across = range(left, bisect_right(self._numbers, last_column))
                for at in down:
                    placed[at] |= dict.fromkeys(across)
                if down and across:
                    height = sum(rows[at]["height"] for at in down)
                    placed[top][left] = cell | {"span": (len(down), len(across), height)}
        return placed

    def _cells(self, cells: dict[int, Json | None]) -> SafeString:
        spills = {
            at: self._spill(cells, at) for at, cell in cells.items() if cell and "width" in cell
        }
        crossed = {at for first, last in spills.values() for at in range(first, last)}
        html = []
        for at in range(len(self.columns)):
            cell = cells.get(at, {})
            if cell or (cell is not None and (at < self._frozen or at in crossed)):
                html.append(self._cell(cell, at, spills.get(at, (at, at)), at in crossed))
            elif cell is not None:
                html.append(_EMPTY_CELL)
        return joined(*html)

    def _spill(self, cells: dict[int, Json | None], at: int) -> tuple[int, int]:
        """The first and last column that a long text runs over."""

        def reach(step: int, wanted: float) -> int:
            end = at
            while wanted > 0 and 0 <= end + step < len(self.columns):
                neighbour = cells.get(end + step, {})
                if neighbour is None or neighbour.keys() & {"text", "formula", "merge"}:
                    break
                end += step
                wanted -= self.columns[end]["width"]
            return end

        cell = cells[at] or {}
        names = self._looks(cell.get("style", 0))[0]
        # The width is an estimate, and the grader's font may be wider.
        excess = cell["width"] * 1.1 - self.columns[at]["width"]
        backward = 0.5 if "c" in names else float(("r" in names) != self._mirrored)
        return reach(-1, excess * backward), reach(1, excess * (1 - backward))

    def _cell(self, cell: Json, at: int, spill: tuple[int, int], crossed: bool) -> SafeString:
        down, across, height = cell.get("span", (1, 1, 0))
        look_names, look = self._looks(cell.get("style", 0))
        pin_names, pin = self._pin(at, at + across)
        names = look_names + pin_names + [name for key, name in _CELL_MARKS.items() if key in cell]
        declarations = look + pin
        if crossed:
            names.append("o")
        if "merge" in cell:
            names.append("merged")
            declarations.append(f"--h:{height:d}px")
        if "bar" in cell:
            declarations.append(bar_background(cell))
        edges = self._edges
        margins = edges[at] - edges[spill[0]], edges[spill[1] + 1] - edges[at + 1]
        if self._mirrored:
            margins = margins[::-1]
        if "c" in names and any(margins):
            # Centred text keeps its centre, and is cut off on a side that has no room.
            declarations.append(f"--shift:{margins[0] - margins[1]}px")
        return element(
            "td",
            content(cell, self._sheet["styles"], margins),
            class_=" ".join(names),
            style=";".join(declarations),
            rowspan=down > 1 and down,
            colspan=across > 1 and across,
            data_entered=as_entered(cell),
            data_note=cell.get("note"),
            data_link=cell.get("link"),
        )

    def _pin(self, start: int, stop: int) -> tuple[list[str], list[str]]:
        """The class and position that hold a frozen column in place."""
        if stop > self._frozen:
            return [], []
        return ["pin"], [f"--pin:{self._edges[start]}px;--end:{self._edges[stop]}px;--n:{start}"]

    def _drawings_by_row(self, index: int, rows: list[Json]) -> dict[int, list[SafeString]]:
        """Drawings hang on their first visible row, so they move with rows that grow."""
        blocks, numbers = self._sheet["blocks"], [row["row"] for row in rows]
        block, hung = blocks[index], dict[int, list[SafeString]]()
        for order, drawing in enumerate(self._sheet["drawings"] if rows else (), 2):
            top = drawing["top"]
            if index == 1 and drawing["row"] <= self._sheet["frozen"][0]:
                # The frozen rows cut a drawing off, and the rest of it scrolls with the sheet.
                frozen = self._stored.rows(0)
                below = frozen[drawing["row"] - 1 :]
                top -= sum(row["height"] for row in below if self._reveal or "hidden" not in row)
                if top + drawing["height"] <= 0:
                    continue
            elif not block["first"] <= drawing["row"] <= block["last"]:
                continue
            column = bisect_left(self._numbers, drawing["column"])
            left = self._edges[column] + drawing["left"] - self.width
            depth = min(order, 999) + _ABOVE_FROZEN_COLUMNS * (column < self._frozen)
            place = f"inset-inline-start:{left:d}px;top:{top:d}px;z-index:{depth};"
            at = min(bisect_left(numbers, drawing["row"]), len(rows) - 1)
            hung.setdefault(at, []).append(self._drawing(drawing, place))
        return hung

    def _drawing(self, drawing: Json, place: str) -> SafeString:
        style = f"{place}width:{drawing['width']:d}px;height:{drawing['height']:d}px"
        if "part" in drawing:
            url, text = self._source.part_url(drawing["part"]), drawing["text"] or drawing["kind"]
            return format_html('<img src="{}" alt="{}" style="{}">', url, text, style)
        if drawing["kind"] in ("label", "button"):
            return element(
                "span", drawing["text"], class_=f"control-{drawing['kind']}", style=style
            )
        apology = f"This preview cannot draw the {drawing['kind']} that is here. {drawing['text']}"
        return element("p", apology.strip(), style=style)
