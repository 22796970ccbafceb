"""A table as read from a file, whatever the format."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

from blindgrade.errors import Refusal
from blindgrade.tables.problems import FaultyTable, Problem

MOST_TABLE_BYTES = 512 * 1024**2
MOST_COLUMNS = 2000
# For xlsx and parquet, which are compressed. The size of a text file bounds its rows.
MOST_ROWS = 1_000_000
MOST_CELLS = 20_000_000

_NOT_A_LETTER = re.compile(r"[\W_]+")

NONE: Mapping[str, Any] = MappingProxyType({})


@dataclass(frozen=True)
class Heading:
    """One of the file's columns, and what it was taken for."""

    text: str
    """As typed, and unique: a repeat is "Notes (2)", and a blank one "Column C".

    It is the key of this column in `mapping=` and in `Row.unknown`.
    """
    column: str = ""
    """The wanted column that it was read as, or "" for none."""
    letter: str = ""
    """Such as "C", in the formats that a spreadsheet opens."""
    example: str = ""
    """The start of its first filled cell."""


class UnclearTable(Refusal):
    """A `mapping=` or a `sheet=` may settle this. It carries what there is to choose from."""

    def __init__(
        self, message: str, headings: Iterable[Heading] = (), sheets: Iterable[str] = ()
    ) -> None:
        super().__init__(message)
        self.headings, self.sheets = list(headings), list(sheets)


class NotThisTable(UnclearTable):
    """The file lacks the key column, so it is some other table or no table at all."""


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    """Where a person finds it: "row 3" as a spreadsheet counts, or "line 3"."""
    cells: dict[str, object]
    """By wanted column. `blindgrade.tables.cells` reads them as text, numbers or paths."""
    may_use_decimal_comma: bool = False
    unknown: Mapping[str, object] = field(default_factory=lambda: NONE)
    """With `keep_unknown`, the other filled cells by `Heading.text`. JSON can hold each value."""
    headings: Mapping[str, Heading] = field(default_factory=lambda: NONE, compare=False, repr=False)
    """By wanted column."""

    @property
    def number(self) -> int:
        return int(self.place.rpartition(" ")[2])

    def problem(self, column: str, message: str) -> Problem:
        """A fault in a wanted column, which is named as the file names it."""
        heading = self.headings.get(column) or Heading(column)
        return Problem(message, self.place, heading.text, heading.letter)


@dataclass(frozen=True)
class Table:
    columns: list[str]
    """All of them, the wanted ones under their wanted names."""
    rows: list[Row]
    warnings: list[str] = field(default_factory=list)
    headings: Sequence[Heading] = ()
    """In the file's order."""
    sheet: str = ""
    """The sheet that was read, if the file is a workbook."""
    sheets: Sequence[str] = ()
    """All that `sheet=` can name."""
    titles: Mapping[int, str] = field(default_factory=dict)
    """The text of the rows above the header, by their numbers."""


class FaultyFormulas(FaultyTable):
    """A caller that goes on with `table` can report these beside the rows' other problems."""

    def __init__(self, refusal: FaultyTable, table: Table) -> None:
        super().__init__(str(refusal), refusal.problems)
        self.table = table


def letters_of(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).lower()


def too_large() -> Refusal:
    return Refusal(
        f"The table holds more than {MOST_TABLE_BYTES // 1024**2} MB. Split it into several."
    )


def too_wide() -> Refusal:
    return Refusal(f"The table has more than {MOST_COLUMNS:,} columns. Delete some.")


def too_many_cells() -> Refusal:
    return Refusal(f"The table has more than {MOST_CELLS:,} cells. Split it into several.")


def too_long() -> Refusal:
    return Refusal(f"The table has more than {MOST_ROWS:,} rows. Split it into several.")
