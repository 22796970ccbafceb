"""Lays a sheet out as rows, and stores them in blocks that a viewer can load one by one."""

import json
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.previews.result import Part, Preview
from blindgrade.documents.spreadsheetml.areas import Area, Position
from blindgrade.documents.spreadsheetml.package import find, flag

from .display import Display, Json
from .drawing_pictures import BLEED
from .drawings import Drawing
from .extent import Extent
from .sheets import Sheet, has_content
from .styles import Styles

_LARGEST_GRID = 30_000_000
_MOST_FROZEN_ROWS = 40
# A block ends when it weighs this much, counted in cells. The first is part of the grading page.
_FIRST_BLOCK_WEIGHT = 600
_BLOCK_WEIGHT = 3000


class PartWriter:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self.parts: list[Part] = []

    def add(self, data: bytes, media_type: str) -> int:
        path = self._folder / f"{len(self.parts)}.{media_type.partition('/')[2]}"
        path.write_bytes(data)
        self.parts.append(Part(path, media_type))
        return len(self.parts) - 1

    def add_json(self, data: Json) -> int:
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        return self.add(text.encode(), "application/json")

    def finish(self, sheets: list[Json]) -> Preview:
        return Preview("workbook", {"version": 1, "sheets": sheets}, tuple(self.parts))


def store_sheet(
    sheet: Sheet,
    extent: Extent,
    drawings: list[Drawing],
    styles: Styles,
    writer: PartWriter,
    *,
    date1904: bool = False,
) -> Json:
    """Write a sheet's parts, and give its entry in the layout."""
    if len(extent.rows) * len(extent.columns) > _LARGEST_GRID:
        raise DocumentError(f"A sheet is too large to show: it spans over {_LARGEST_GRID:,} cells.")
    display = Display(sheet, styles, date1904=date1904)
    frozen_rows = sheet.frozen[0] if 0 < sheet.frozen[0] <= _MOST_FROZEN_ROWS else 0
    blocks = []
    if not sheet.entry.is_chart:
        merges = _merges(sheet, extent, display)
        for rows in _cut(_rows(sheet, extent, display, merges), frozen_rows):
            blocks.append(
                {
                    "part": writer.add_json({"rows": rows}),
                    "first": rows[0]["row"],
                    "last": rows[-1]["row"],
                    "height": sum(row["height"] for row in rows if "hidden" not in row),
                    "hidden": sum("hidden" in row for row in rows),
                }
            )
    display.widen_columns()
    without_value = sum(bool(cell.formula) and cell.value is None for cell in sheet.cells.values())
    circular = sum("circular" in marks for marks in sheet.marks.values())
    description = {
        "font": styles.font,
        "gridlines": flag(find(sheet.settings, "sheetViews/sheetView"), "showGridLines", True),
        "frozen": [frozen_rows, max(0, sheet.frozen[1])],
        "columns": [
            {"column": number, "width": sheet.column(number).size}
            | _switches(hidden=sheet.column(number).hidden)
            for number in extent.columns
        ],
        "styles": display.used_styles,
        "blocks": blocks,
        "drawings": [_store_drawing(drawing, writer) for drawing in drawings],
        "omitted": sorted(sheet.notices),
        "uncalculated": without_value - circular,
        "circular": circular,
    }
    entry: Json = {"name": sheet.entry.name, "part": writer.add_json(description)}
    if color := styles.palette.read(sheet.settings.find("sheetPr/tabColor")):
        entry["color"] = color
    return entry | _switches(hidden=sheet.entry.hidden, chart=sheet.entry.is_chart)


def _switches(**switches: bool) -> Json:
    return {name: True for name, is_on in switches.items() if is_on}


def _merges(sheet: Sheet, extent: Extent, display: Display) -> dict[Position, Area]:
    """The merge over each merged cell. Text centred across cells is drawn as a merge."""
    areas = list(sheet.merges)
    for (row, column), cell in sheet.cells.items():
        right = column
        while has_content(cell) and (following := sheet.cells.get((row, right + 1))):
            centred = (display.style_at((row, at)).get("align") for at in (column, right + 1))
            if has_content(following) or set(centred) != {"centerContinuous"}:
                break
            right += 1
        if right > column:
            areas.append(Area(row, column, row, right))
    merges: dict[Position, Area] = {}
    for area in areas:
        positions = list(extent.positions(area))
        if len(positions) > 1 and merges.keys().isdisjoint(positions):
            merges |= dict.fromkeys(positions, Area(*positions[0], *positions[-1]))
    return merges


def _rows(
    sheet: Sheet, extent: Extent, display: Display, merges: dict[Position, Area]
) -> Iterator[Json]:
    occupied: dict[int, set[int]] = {}
    for layer in (sheet.cells, sheet.notes, sheet.marks, sheet.below, sheet.above, merges):
        for row, column in layer:
            occupied.setdefault(row, set()).add(column)
    all_columns = set(extent.columns)
    styled_columns = {column for column in extent.columns if sheet.column(column).style}
    for number in extent.rows:
        line = sheet.row(number)
        columns = all_columns if line.style else occupied.get(number, set()) | styled_columns
        cells = []
        for column in sorted(columns & all_columns):
            merge = merges.get((number, column))
            if merge and merge[:2] != (number, column):
                continue
            if shown := display.describe((number, column), merge):
                cells.append({"column": column} | shown)
        switches = _switches(fixed=line.fixed, hidden=line.hidden)
        yield {"row": number, "height": line.size, **switches, "cells": cells}


def _cut(rows: Iterator[Json], frozen_rows: int) -> Iterator[list[Json]]:
    """Frozen rows are a block of their own, and a gap ends one. Merges stay whole if they can."""
    block: list[Json] = []
    open_merges: list[Json] = []
    weight, budget = 0, _FIRST_BLOCK_WEIGHT
    for row in rows:
        number = row["row"]
        open_merges = [cell for cell in open_merges if cell["merge"][0] >= number]
        is_full = number > frozen_rows and weight >= budget * (4 if open_merges else 1)
        if block and (is_full or number == frozen_rows + 1 or number > block[-1]["row"] + 1):
            yield block
            block, weight = [], 0
            budget = _BLOCK_WEIGHT if number > frozen_rows + 1 else budget
            # The rest of a merge that had to be cut keeps its look, without its content.
            keys = ("column", "merge", "style")
            row["cells"] += [
                {key: cell[key] for key in keys if key in cell} for cell in open_merges
            ]
            row["cells"].sort(key=lambda cell: cell["column"])
            open_merges = []
        block.append(row)
        open_merges += [cell for cell in row["cells"] if "merge" in cell]
        weight += 8 + len(row["cells"])
    yield block


def _store_drawing(drawing: Drawing, writer: PartWriter) -> Json:
    stored: Json = {"kind": drawing.kind, "text": drawing.text}
    if drawing.picture:
        data = BytesIO()
        drawing.picture.save(data, "WEBP", quality=90, method=2)
        stored["part"] = writer.add(data.getvalue(), "image/webp")
        drawing = replace(
            drawing,
            left=drawing.left - BLEED,
            top=drawing.top - BLEED,
            width=drawing.width + 2 * BLEED,
            height=drawing.height + 2 * BLEED,
        )
    return stored | {
        "row": drawing.area.top,
        "column": drawing.area.left,
        "left": drawing.left,
        "top": drawing.top,
        "width": drawing.width,
        "height": drawing.height,
    }
