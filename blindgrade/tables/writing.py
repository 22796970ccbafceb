"""CSV that a spreadsheet opens as it was meant."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence

Cell = str | int | float | bool | None

# Spreadsheets look past white space and control characters, and take full-width signs too.
_FORMULA_START = re.compile(r"[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]")


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    """Yield the header and then each row, ending in CRLF. Excel also needs a BOM before them."""
    line = csv.writer(_Echo()).writerow
    yield line(map(_spelled, columns))
    for row in rows:
        if len(row) != len(columns):
            raise ValueError(f"A row has {len(row)} cells for {len(columns)} columns.")
        yield line(map(_spelled, row))


class _Echo:
    """A writer's `writerow` returns what its file's `write` does."""

    def write(self, line: str) -> str:
        return line


def _spelled(cell: Cell) -> str:
    if isinstance(cell, str):
        return f"'{cell}" if cell and _FORMULA_START.match(cell) else cell
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, float):
        return _decimal(cell)
    return str(cell)


def _decimal(number: float) -> str:
    if not math.isfinite(number):
        return ""
    digits = f"{number:z.6f}".rstrip("0")
    return f"{digits}0" if digits.endswith(".") else digits
