"""A workbook or a table, a row to a line, with each cell's formula."""

from functools import partial
from typing import Any

from blindgrade.documents.previews.workbook import StoredSheet
from blindgrade.documents.spreadsheetml.areas import cell_name
from grading.autograder.case import Figure, Reading, Section
from tasks.packets.viewers.source import PreviewSource

# More than any allowance. Beyond it, only a sheet's last rows are read.
MOST_CHARACTERS = 200_000

_Json = dict[str, Any]


def read_workbook(source: PreviewSource) -> Reading:
    sections, figures = [], []
    for tab in source.layout["sheets"]:
        sheet = StoredSheet(source.read_part, tab["part"])
        sections.append(_section(tab, sheet))
        figures += [
            Figure(
                f"sheet {tab['name']}, {_place(drawing)}",
                partial(source.read_part, drawing["part"]),
            )
            for drawing in sheet.description.get("drawings", ())
            if "part" in drawing
        ]
    return Reading(tuple(sections), tuple(figures))


def _section(tab: _Json, sheet: StoredSheet) -> Section:
    about, blocks = sheet.description, sheet.description["blocks"]
    lines = [f"[sheet {tab['name']}{', hidden' if tab.get('hidden') else ''}]"]
    if hidden := [column["column"] for column in about["columns"] if column.get("hidden")]:
        letters = (cell_name((1, column)).removesuffix("1") for column in hidden)
        lines.append(f"[hidden columns: {', '.join(letters)}]")
    lines += [f"[{_place(one)}] {one['text']}".strip() for one in about.get("drawings", ())]
    for choice in about.get("lists", ()):
        places = (f"{cell_name(area[:2])}:{cell_name(area[2:])}" for area in choice["areas"])
        lines.append(f"[drop-down list at {', '.join(places)}] {', '.join(choice['choices'])}")
    length = rows_read = rows_skipped = 0
    for index, block in enumerate(blocks):
        count = block["last"] - block["first"] + 1
        if length > MOST_CHARACTERS and index < len(blocks) - 2:
            if not rows_skipped:
                lines.append(f"[Rows {block['first']} to {blocks[-3]['last']} are left out.]")
            rows_skipped += count
            continue
        rows = list(filter(None, map(_row, sheet.rows(index))))
        lines += rows
        length, rows_read = length + sum(map(len, rows)), rows_read + count
    if cut := about.get("cut"):
        lines.append(f"[The preview stops at row {cut[0]} of {cut[1]}.]")
    return Section("\n".join(lines), unread=length * rows_skipped // max(rows_read, 1))


def _place(drawing: _Json) -> str:
    return f"{drawing['kind']} at {cell_name((drawing['row'], drawing['column']))}"


def _row(row: _Json) -> str:
    cells = [
        f"{cell_name((row['row'], cell['column']))}: {content}"
        for cell in row.get("cells", ())
        if (content := _content(cell))
    ]
    return f"{'[hidden row] ' if row.get('hidden') else ''}{' | '.join(cells)}" if cells else ""


def _content(cell: _Json) -> str:
    parts = [
        "[not calculated here]" if cell.get("uncalculated") else cell.get("text", "").strip(),
        f"{{{cell['formula']}}}" if "formula" in cell else "",
        "[circular reference]" if cell.get("circular") else "",
        f"[note: {cell['note']}]" if "note" in cell else "",
        f"[link: {cell['link']}]" if "link" in cell else "",
    ]
    return " ".join(filter(None, parts))
