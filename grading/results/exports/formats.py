"""A sheet as CSV or JSON. Both have the same digits, and neither has NaN."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from blindgrade.errors import Refusal
from blindgrade.tables import write_csv
from grading.results.exports.columns import Cell, Cut, Probability, Sheet

EXCEL_MARK = "\N{BYTE ORDER MARK}"  # without it Excel reads UTF-8 as a legacy encoding
_JSON = json.JSONEncoder(ensure_ascii=False)
_AS_THEY_ARE = frozenset([str, int, bool, type(None)])


def csv_lines(sheet: Sheet) -> Iterator[str]:
    rows = (
        [f"{cell:.6g}" if type(cell) is Probability else cell for cell in row] for row in sheet.rows
    )
    return write_csv(sheet.columns, rows)


def json_lines(sheet: Sheet) -> Iterator[str]:
    """An array with an object on each line."""
    yield "["
    for number, row in enumerate(sheet.rows):
        cells = dict(zip(sheet.columns, typed_row(row), strict=True))
        yield f"{',' if number else ''}\n{_JSON.encode(cells)}"
    yield "\n]\n"


def typed_row(row: list[Cell]) -> list[Cell]:
    return [cell if type(cell) in _AS_THEY_ARE else typed(cell) for cell in row]


def typed(cell: Cell) -> Cell:
    if isinstance(cell, Cut):
        return cell.whole
    if not isinstance(cell, float):
        return cell
    if not math.isfinite(cell):
        return None
    return float(f"{cell:.6g}" if isinstance(cell, Probability) else f"{cell:z.6f}")


@dataclass(frozen=True)
class Format:
    lines: Callable[[Sheet], Iterator[str]]
    content_type: str
    file_starts_with: str = ""


FORMATS = {
    "csv": Format(csv_lines, "text/csv; charset=utf-8", EXCEL_MARK),
    "json": Format(json_lines, "application/json"),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise Refusal(f"There is no format “{name}”. Choose from: {', '.join(FORMATS)}.")
    return FORMATS[name]
