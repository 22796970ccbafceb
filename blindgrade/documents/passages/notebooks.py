import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from blindgrade.documents.passages.markup import read_html
from blindgrade.documents.passages.passage import Passage, unread
from blindgrade.documents.text_encoding import decode_text

_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def read_notebook(path: Path) -> Iterator[Passage]:
    notebook = json.loads(decode_text(path.read_bytes()))
    # Before version 4 of the format, cells were in worksheets.
    sheets = _objects(notebook, "worksheets") or [notebook]
    cells = [cell for sheet in sheets for cell in _objects(sheet, "cells")]
    for number, cell in enumerate(cells, start=1):
        yield Passage(f"cell {number}", _text(cell.get("source") or cell.get("input")))
        if cell.get("attachments"):
            yield unread(f"cell {number}", "a picture")
        for output in _objects(cell, "outputs"):
            yield from _read_output(output, f"cell {number}, output")


def _read_output(output: dict[str, Any], place: str) -> Iterator[Passage]:
    for key in ("text", "evalue"):
        yield Passage(place, _text(output.get(key)))
    yield Passage(place, _text(output.get("traceback"), between="\n"))
    data = output.get("data")
    for media_type, content in data.items() if isinstance(data, dict) else ():
        if media_type in ("text/html", "image/svg+xml"):
            for passage in read_html(_text(content)):
                yield (
                    unread(place, "a picture or recording")
                    if passage.text is None
                    else Passage(place, passage.text)
                )
        elif media_type.startswith(("image/", "audio/", "video/", "application/pdf")):
            yield unread(place, "a picture or recording")
        else:
            yield Passage(place, _text(content))


def _objects(parent: Any, key: str) -> list[dict[str, Any]]:
    found = parent.get(key) if isinstance(parent, dict) else None
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []


def _text(value: Any, *, between: str = "") -> str:
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    lines = value if isinstance(value, list) else [value or ""]
    return _TERMINAL_COLOUR.sub("", between.join(map(str, lines)))
