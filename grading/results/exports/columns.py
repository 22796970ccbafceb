"""A table is a name for each column, and how to get its cell from a row."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

Cell = str | int | float | bool | None
Row = TypeVar("Row")
Columns = Mapping[str, Callable[[Row], Cell]]

_LONGEST_CELL = 32_767  # Excel's, in UTF-16 units; it breaks the row at a longer one


@dataclass(frozen=True)
class Sheet:
    """A table's typed cells, from which every format is written."""

    columns: tuple[str, ...]
    rows: Iterator[list[Cell]]
    """They are computed as they are read, and can be read once."""


class Probability(float):
    """Written to six significant digits, since six places would turn a small one into 0."""


class Cut(str):
    """Text that was too long for a cell in Excel. JSON has it whole."""

    whole: str


def sheet(columns: Columns[Row], rows: Iterable[Row]) -> Sheet:
    cells = tuple(columns.values())
    return Sheet(tuple(columns), ([cell(row) for cell in cells] for row in rows))


def constant(cell: Cell) -> Callable[[Any], Cell]:
    return lambda row: cell


def probability(p: float | None) -> Probability | None:
    return None if p is None else Probability(p)


def through(part: Callable[[Row], object], columns: Columns[Any]) -> Columns[Row]:
    """Columns that were written for one part of a row."""

    def lifted(cell: Callable[[Any], Cell]) -> Callable[[Row], Cell]:
        return lambda row: cell(part(row))

    return {name: lifted(cell) for name, cell in columns.items()}


def whole(seconds: float | None) -> int | None:
    return None if seconds is None else round(seconds)


def moment(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None


def listed(items: Iterable[str]) -> str:
    return "; ".join(items)


def fitted(text: str, *, remark: str = "cut short") -> str:
    """Text that fits a cell in Excel, with room for the apostrophe that a formula would get."""
    if 2 * len(text) < _LONGEST_CELL:
        return text
    units = text.encode("utf-16-le", "surrogatepass")
    if len(units) // 2 < _LONGEST_CELL:
        return text
    ending = f"… [{remark}]"
    cut = Cut(units[: 2 * (_LONGEST_CELL - 1 - len(ending))].decode("utf-16-le", "ignore") + ending)
    cut.whole = text
    return cut
