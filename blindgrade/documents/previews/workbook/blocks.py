"""Lays a sheet out as rows, and stores them in blocks that a viewer can load one by one."""

from collections.abc import Iterator
from io import BytesIO

from blindgrade.documents.spreadsheetml.areas import Area
from blindgrade.documents.spreadsheetml.package import find, flag

from .by_row import ByRow
from .display import Display, Json
from .drawings import Drawing
from .extent import Extent
from .parts import BLOCK_WEIGHT, FIRST_BLOCK_WEIGHT, PartWriter, row_weight
from .sheets import Sheet, has_content
from .styles import Styles

_MOST_FROZEN_ROWS = 40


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
    display = Display(sheet, styles, date1904=date1904)
    frozen_rows = sheet.frozen[0] if 0 < sheet.frozen[0] <= _MOST_FROZEN_ROWS else 0
    blocks = []
    if not sheet.entry.is_chart:
        merges = _merges(sheet, extent, styles)
        slots = {column: slot for slot, column in enumerate(extent.columns)}
        captions = ByRow[str]()
        for drawing in drawings:
            corner = drawing.area[:2]
            captions[corner] = f"{captions.get(corner) or ''}\n{drawing.text}"
        for rows in _cut(_rows(sheet, extent, display, merges), frozen_rows, len(slots)):
            words = (_words(row, slots, captions.rows.get(row["row"], {})) for row in rows)
            blocks.append(
                writer.add_block({"rows": rows}, words)
                | {
                    "first": rows[0]["row"],
                    "last": rows[-1]["row"],
                    "height": sum(row["height"] for row in rows if "hidden" not in row),
                    "hidden": sum("hidden" in row for row in rows),
                }
            )
    display.widen_columns()
    circular = sum("circular" in marks for _, marks in sheet.marks.items())
    view = find(sheet.settings, "sheetViews/sheetView")
    description = {
        "font": styles.font,
        "gridlines": flag(view, "showGridLines", True),
        "leftwards": flag(view, "rightToLeft"),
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
        "uncalculated": len(sheet.formulas_without_values) - circular,
        "circular": circular,
        "lists": sheet.lists,
        "cut": sheet.cut,
    }
    entry: Json = {"name": sheet.entry.name, "part": writer.add_json(description)}
    if color := styles.palette.read(sheet.settings.find("sheetPr/tabColor")):
        entry["color"] = color
    return entry | _switches(hidden=sheet.entry.hidden, chart=sheet.entry.is_chart)


def _switches(**switches: bool) -> Json:
    return {name: True for name, is_on in switches.items() if is_on}


def _merges(sheet: Sheet, extent: Extent, styles: Styles) -> ByRow[Area]:
    """The merge over each merged cell. Text centred across cells is drawn as a merge."""
    areas, centred = list(sheet.merges), styles.centred_across
    for (row, column), cell in sheet.cells.items() if centred else ():
        right = column
        while cell.style in centred and has_content(cell):
            following = sheet.cells.get((row, right + 1))
            if not following or has_content(following) or following.style not in centred:
                break
            right += 1
        if right > column:
            areas.append(Area(row, column, row, right))
    merges = ByRow[Area]()
    for area in areas:
        positions = list(extent.positions(area))
        if len(positions) > 1 and not any(map(merges.get, positions)):
            shown = Area(*positions[0], *positions[-1])
            for position in positions:
                merges[position] = shown
    return merges


def _rows(sheet: Sheet, extent: Extent, display: Display, merges: ByRow[Area]) -> Iterator[Json]:
    layers = [layer.rows for layer in (sheet.cells, sheet.marks, sheet.below, sheet.above, merges)]
    all_columns = set(extent.columns)
    styled_columns = {column for column in extent.columns if sheet.column(column).style}
    for number in extent.rows:
        line, merged = sheet.row(number), merges.rows.get(number, {})
        occupied = styled_columns.union(*(layer.get(number, ()) for layer in layers))
        cells = []
        for column in extent.columns if line.style else sorted(occupied & all_columns):
            merge = merged.get(column)
            if merge and merge[:2] != (number, column):
                continue
            if shown := display.describe(number, column, merge):
                cells.append(shown)
        switches = _switches(fixed=line.fixed, hidden=line.hidden)
        yield {"row": number, "height": line.size, **switches, "cells": cells}


def _cut(rows: Iterator[Json], frozen_rows: int, columns: int) -> Iterator[list[Json]]:
    """Frozen rows are a block of their own, and a gap ends one. Merges stay whole if they can."""
    block: list[Json] = []
    open_merges: list[Json] = []
    weight, budget = 0, FIRST_BLOCK_WEIGHT
    for row in rows:
        number = row["row"]
        open_merges = [cell for cell in open_merges if cell["merge"][0] >= number]
        is_full = number > frozen_rows and weight >= budget * (4 if open_merges else 1)
        if block and (is_full or number == frozen_rows + 1 or number > block[-1]["row"] + 1):
            yield block
            block, weight = [], 0
            budget = BLOCK_WEIGHT if number > frozen_rows + 1 else budget
            # The rest of a merge that had to be cut keeps its look, without its content.
            keys = ("column", "merge", "style")
            row["cells"] += [
                {key: cell[key] for key in keys if key in cell} for cell in open_merges
            ]
            row["cells"].sort(key=lambda cell: cell["column"])
            open_merges = []
        block.append(row)
        open_merges += [cell for cell in row["cells"] if "merge" in cell]
        weight += row_weight(len(row["cells"]), columns)
    yield block


def _words(row: Json, slots: dict[int, int], captions: dict[int, str]) -> list[str]:
    """By column, all that a grader can read in the cell or in the bar when it is selected."""
    words = [""] * len(slots)
    for cell in row["cells"]:
        text = cell.get("text", "")
        if (entered := str(cell.get("date") or cell.get("value", text))) != text:
            text += f"\n{entered}"
        if "formula" in cell or "note" in cell:
            text += f"\n{cell.get('formula', '')}\n{cell.get('note', '')}"
        words[slots[cell["column"]]] = text
    for column, caption in captions.items():
        words[slots[column]] += caption
    return words


def _store_drawing(drawing: Drawing, writer: PartWriter) -> Json:
    stored: Json = {"kind": drawing.kind, "text": drawing.text}
    bleed = drawing.bleed if drawing.picture else 0
    if drawing.picture:
        data = BytesIO()
        drawing.picture.save(data, "WEBP", quality=90, method=2)
        stored["part"] = writer.add(data.getvalue(), "image/webp")
    return stored | {
        "row": drawing.area.top,
        "column": drawing.area.left,
        "left": drawing.left - bleed,
        "top": drawing.top - bleed,
        "width": drawing.width + 2 * bleed,
        "height": drawing.height + 2 * bleed,
    }
