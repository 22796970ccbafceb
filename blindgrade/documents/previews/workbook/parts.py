"""Writes the files of a grid. stored.py reads them."""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from blindgrade.documents.previews.result import Part, Preview

from .stored import AFTER_CELL, AFTER_ROW, Json

# Each part becomes a stored object, so blocks share them.
_FULL_PACK_BYTES = 512 * 1024
_SEPARATORS = str.maketrans(AFTER_CELL + AFTER_ROW, "  ")
# A block ends when it weighs this much, counted in cells. The first is part of the grading page.
FIRST_BLOCK_WEIGHT = 800
BLOCK_WEIGHT = 1800


def row_weight(cells: int, columns: int) -> int:
    """Empty cells count too, for the browser has to lay them out."""
    return 8 + max(cells, columns // 4)


class PartWriter:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._parts: list[Part] = []
        self._open_packs: dict[str, int] = {}

    def add(self, data: bytes, media_type: str) -> int:
        extension = media_type.partition("/")[2].replace("octet-stream", "bin")
        path = self._folder / f"{len(self._parts)}.{extension}"
        path.write_bytes(data)
        self._parts.append(Part(path, media_type))
        return len(self._parts) - 1

    def add_json(self, data: Json) -> int:
        return self.add(_json(data).encode(), "application/json")

    def add_block(self, content: Json, words: Iterable[list[str]]) -> Json:
        """`words` has a list for each row, of what can be found in each column."""
        return {
            "content": self._pack("content", _json(content)),
            "words": self._pack("words", AFTER_ROW.join(map(_line, words)).casefold()),
        }

    def finish(self, sheets: list[Json]) -> Preview:
        return Preview("workbook", {"version": 1, "sheets": sheets}, tuple(self._parts))

    def _pack(self, kind: str, text: str) -> list[int]:
        if kind not in self._open_packs:
            self._open_packs[kind] = self.add(b"", "application/octet-stream")
        index = self._open_packs[kind]
        with self._parts[index].path.open("ab") as pack:
            start = pack.tell()
            end = start + pack.write(zlib.compress(text.encode(), 1))
        if end >= _FULL_PACK_BYTES:
            del self._open_packs[kind]
        return [index, start, end]


def _json(data: Any) -> str:
    return json.dumps(
        data, ensure_ascii=False, separators=(",", ":"), allow_nan=False, check_circular=False
    )


def _line(cells: list[str]) -> str:
    line = AFTER_CELL.join(cells)
    if line.count(AFTER_CELL) >= max(1, len(cells)) or AFTER_ROW in line:
        return AFTER_CELL.join(cell.translate(_SEPARATORS) for cell in cells)
    return line
