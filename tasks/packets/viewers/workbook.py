"""Shows a workbook's preview: one sheet at a time, and its rows a block at a time."""

import json
from collections.abc import Mapping
from typing import Any

from django.http import Http404
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from tasks.packets.viewers.grid import Grid
from tasks.packets.viewers.source import PreviewSource

__all__ = ["render_workbook"]


def render_workbook(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    """`sheet` and `block` count from 1. `hidden=1` reveals hidden rows and columns."""
    sheets = source.layout["sheets"]
    first_visible = next((at for at, sheet in enumerate(sheets, 1) if "hidden" not in sheet), 1)
    number = _choice(query, "sheet", len(sheets)) or first_visible
    reveal = bool(_choice(query, "hidden", 1))
    sheet = json.loads(source.read_part(sheets[number - 1]["part"]))
    grid = Grid(source, sheet, reveal=reveal)
    view = {"sheet": number} | ({"hidden": 1} if reveal else {})

    def block(index: int, *, loaded: bool) -> dict[str, Any]:
        url = source.link(**view, block=index + 1)
        return grid.outline(index) | {"url": url, "rows": grid.rows(index) if loaded else None}

    if wanted := _choice(query, "block", len(sheet["blocks"])):
        context = {"grid": grid, "block": block(wanted - 1, loaded=True)}
        return render_to_string("previews/workbook_block.html", context)

    shown = [index for index in range(len(sheet["blocks"])) if grid.outline(index)["height"]]
    frozen = [shown.pop(0)] if sheet["frozen"][0] and shown[:1] == [0] else []
    hidden_rows = sum(block["hidden"] for block in sheet["blocks"])
    context = {
        "source": source,
        "tabs": [tab | {"url": source.link(sheet=at)} for at, tab in enumerate(sheets, 1)],
        "number": number,
        "tab": sheets[number - 1],
        "sheet": sheet,
        "toggle_url": source.link(sheet=number) if reveal else source.link(**view, hidden=1),
        "grid": grid,
        "frozen": block(0, loaded=True) if frozen else None,
        "blocks": [block(index, loaded=index == shown[0]) for index in shown],
        "reveal": reveal,
        "hidden_rows": hidden_rows,
        "hidden_columns": sum("hidden" in column for column in sheet["columns"]),
    }
    return render_to_string("previews/workbook.html", context)


def _choice(query: Mapping[str, str], name: str, count: int) -> int | None:
    if name not in query:
        return None
    if query[name] not in map(str, range(1, count + 1)):
        raise Http404(f"There is no such {name}.")
    return int(query[name])
