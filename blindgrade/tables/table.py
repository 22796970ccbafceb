"""A table as read from a file, whatever the format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from blindgrade.errors import Refusal
from blindgrade.tables.problems import quoted, some_of

MOST_TABLE_BYTES = 512 * 1024**2


class NotThisTable(Refusal):
    """The file lacks the key column, so it is some other table or no table at all."""


@dataclass(frozen=True)
class Row:
    place: str
    """Where a person finds it: "row 3" as a spreadsheet counts, or "line 3"."""
    cells: dict[str, object]
    may_use_decimal_comma: bool = False


@dataclass(frozen=True)
class Table:
    columns: list[str]
    """All of them. Rows hold only those that were asked for."""
    rows: list[Row]
    warnings: list[str] = field(default_factory=list)


class Columns:
    """The columns wanted from a table. The first is its key, by which the header is found."""

    def __init__(self, wanted: Sequence[str]) -> None:
        self.key = wanted[0]
        self._wanted = {letters_of(name): name for name in wanted}
        self._letters_of = lru_cache(letters_of)  # JSON repeats its headings on every line

    def __contains__(self, name: str) -> bool:
        return self._letters_of(name) in self._wanted

    def name_for(self, heading: str) -> str:
        """Match "Task ID" and "taskId" to task_id."""
        return self._wanted.get(self._letters_of(heading), heading.strip())

    def names_for(self, headings: Iterable[str]) -> list[str]:
        names = [self.name_for(heading) for heading in headings]
        for name in self._wanted.values():
            if names.count(name) > 1:
                raise Refusal(f"There is more than one {name} column. Keep one.")
        return names

    def key_is_missing(self, headings: Iterable[str] = ()) -> NotThisTable:
        found = some_of([quoted(heading, most=30) for heading in headings if heading], most=8)
        return NotThisTable(
            f"There is no {self.key} column." + (f" The columns are {found}." if found else "")
        )


def letters_of(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def too_large() -> Refusal:
    return Refusal(
        f"The table holds more than {MOST_TABLE_BYTES // 1024**2} MB. Split it into several."
    )
