"""Shows a workbook's preview: one sheet at a time, and its rows a block at a time."""

import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from django.http import Http404
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from blindgrade.documents.previews.workbook import StoredSheet
from blindgrade.documents.spreadsheetml.areas import cell_name
from tasks.packets.viewers.grid import Grid, Outline, render_matches
from tasks.packets.viewers.source import PreviewSource

__all__ = ["render_workbook"]

_BLOCK = "previews/workbook_block.html"
_MOST_SKIPPED = 10**9
_LINK_HEIGHT = 32


def render_workbook(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    """`sheet`, `stretch` and `block` count from 1. `hidden=1` reveals hidden rows and columns.

    `page` is the sheet with one stretch loaded, for a browser that can only follow links.
    `find` lists the cells that hold a text, after the first `skip` of them.
    """
    sheets = source.layout["sheets"]
    first_visible = next((at for at, sheet in enumerate(sheets, 1) if "hidden" not in sheet), 1)
    number = _choice(query, "sheet", len(sheets)) or first_visible
    if "find" in query:
        skip = _choice(query, "skip", _MOST_SKIPPED) or 0
        return render_matches(source, query["find"].strip(), sheet=number, skip=skip)
    reveal = bool(_choice(query, "hidden", 1))
    stored = StoredSheet(source.read_part, sheets[number - 1]["part"])
    sheet, grid = stored.description, Grid(source, stored, reveal=reveal)
    view = {"sheet": number} | ({"hidden": 1} if reveal else {})
    outline = Outline(sheet, partial(source.link, **view), reveal=reveal)

    def loaded(index: int) -> dict[str, Any]:
        return outline.block(index) | {"rows": grid.rows(index)}

    if wanted := _choice(query, "block", len(sheet["blocks"])):
        return render_to_string(_BLOCK, {"grid": grid, "block": loaded(wanted - 1)})
    if wanted := _choice(query, "stretch", len(outline.stretches)):
        members = [outline.block(index) for index in outline.stretches[wanted - 1]]
        return render_to_string(_BLOCK, {"block": outline.stretch(wanted - 1) | {"of": members}})

    stretches = [outline.stretch(at) for at in range(len(outline.stretches))]
    if page := _choice(query, "page", len(stretches)):
        blocks = [stretch | {"height": _LINK_HEIGHT} for stretch in stretches]
        blocks[page - 1 : page] = map(loaded, outline.stretches[page - 1])
    else:
        first = outline.stretches[0] if stretches else []
        blocks = [*map(loaded, first[:1]), *map(outline.block, first[1:]), *stretches[1:]]
    context = {
        "source": source,
        "tabs": [tab | {"url": source.link(sheet=at)} for at, tab in enumerate(sheets, 1)],
        "number": number,
        "tab": sheets[number - 1],
        "sheet": sheet,
        "sheet_url": source.link(sheet=number),
        "toggle_url": source.link(sheet=number) if reveal else source.link(**view, hidden=1),
        "grid": grid,
        "frozen": None if outline.frozen is None else loaded(outline.frozen),
        "blocks": blocks,
        "reveal": reveal,
        "hidden_rows": sum(block["hidden"] for block in sheet["blocks"]),
        "hidden_columns": sum("hidden" in column for column in sheet["columns"]),
        "lists": json.dumps(sheet["lists"]) if sheet.get("lists") else "",
        "list_places": _places(sheet.get("lists", [])),
        "cut": [f"{row:,}" for row in sheet["cut"] or ()],
    }
    return render_to_string("previews/workbook.html", context)


def _places(lists: list[dict[str, Any]]) -> str:
    areas = sorted(tuple(area) for each in lists for area in each["areas"])
    names = [":".join(map(cell_name, dict.fromkeys([at[:2], at[2:]]))) for at in areas[:3]]
    return ", ".join(names) + " and more" * (len(areas) > len(names))


def _choice(query: Mapping[str, str], name: str, count: int) -> int | None:
    if name not in query:
        return None
    if not re.fullmatch(r"[1-9][0-9]{0,9}", query[name]) or int(query[name]) > count:
        raise Http404(f"There is no such {name}.")
    return int(query[name])
