"""Reads a stored grid back. docs/workbooks.md describes the format."""

import json
import re
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from blindgrade.documents.spreadsheetml.areas import Position

from .text_width import reads_leftwards

Json = dict[str, Any]

AFTER_CELL, AFTER_ROW = "\x1f", "\x1e"
USUAL_ROW_HEIGHT = 20
FIELD_STYLES: list[Json] = [
    {},
    {"wrap": True, "valign": "top", "align": "right"},
    {"wrap": True, "valign": "top"},
    {"wrap": True, "valign": "top", "align": "right", "leftwards": True},
]
"""For the fields of a CSV file: plain, a number, text, and right-to-left text."""
_NUMBER = re.compile(r"\s*[-+(]?[$€£]?\d[\d,]*(\.\d+)?([eE][-+]?\d+)?%?\)?\s*")


class StoredSheet:
    def __init__(self, read_part: Callable[[int], bytes], part: int) -> None:
        self.description: Json = json.loads(read_part(part))
        self._read_pack = lru_cache(maxsize=2)(read_part)

    def rows(self, index: int) -> list[Json]:
        """Those of a block."""
        block = self.description["blocks"][index]
        content = json.loads(self._unpack(*block["content"]))
        if "records" in content:
            return [_row_of(*each) for each in enumerate(content["records"], block["first"])]
        return list(content["rows"])

    def find(self, text: str) -> Iterator[Position]:
        """The cells that hold the text, whatever its case, by row and then by column."""
        wanted = text.casefold()
        columns = [column["column"] for column in self.description["columns"]]
        for block in self.description["blocks"]:
            words = self._unpack(*block["words"])
            lines = words.split(AFTER_ROW) if wanted in words else []
            for row, line in enumerate(lines, block["first"]):
                cells = zip(columns, line.split(AFTER_CELL), strict=False) if wanted in line else ()
                yield from ((row, column) for column, cell in cells if wanted in cell)

    def _unpack(self, part: int, start: int, end: int) -> str:
        return zlib.decompress(self._read_pack(part)[start:end]).decode()


def _row_of(number: int, record: list[str]) -> Json:
    cells = [
        {"column": column, "text": field, "style": _style_of(field)}
        for column, field in enumerate(record, 1)
        if field
    ]
    return {"row": number, "height": USUAL_ROW_HEIGHT, "cells": cells}


def _style_of(field: str) -> int:
    if _NUMBER.fullmatch(field):
        return 1
    # Columns fit the longest field, which need not be the widest, so any text may have to wrap.
    return 3 if reads_leftwards(field) else 2
