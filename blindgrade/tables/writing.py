"""CSV that a spreadsheet opens as it was meant."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence

Cell = str | int | float | bool | None

# Spreadsheets look past white space and control characters, and take full-width signs too.
_FORMULA_START = re.compile(r"[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]")


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    """Yield the header and then each row, ending in CRLF. Excel also needs a BOM before them."""
    yield _line(columns)
    for row in rows:
        if len(row) != len(columns):
            raise ValueError(f"A row has {len(row)} cells for {len(columns)} columns.")
        yield _line(row)


def _line(cells: Sequence[Cell]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([_spelled(cell) for cell in cells])
    return line.getvalue()


def _spelled(cell: Cell) -> str:
    if cell is None:
        return ""
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA_START.match(cell) else cell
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
