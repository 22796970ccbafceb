"""Tables as one Excel workbook. Rows go to disk as they are computed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, count, islice
from tempfile import TemporaryDirectory
from typing import IO, Any

from grading.results.caveats import caveats_of
from grading.results.exports.catalogue import Shows, Table
from grading.results.exports.columns import Cell, Sheet, fitted
from grading.results.exports.formats import typed
from grading.results.groups import BREAKDOWNS
from grading.results.loading import Results

MOST_ROWS = 1_048_576
"""In one of Excel's sheets, with the header."""
_LONGEST_NAME = 31
_ROWS_MEASURED = 50


@dataclass(frozen=True)
class _Entry:
    sheet: str
    rows: int
    about: str


def write_workbook(results: Results, tables: Sequence[Table], file: IO[bytes]) -> None:
    """Whoever calls it has chosen the tables that the reader may see, and recorded the look."""
    from xlsxwriter import Workbook  # noqa: PLC0415 (only a download should pay for the import)

    study = results.study
    with TemporaryDirectory(prefix="blindgrade-workbook-") as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        book = Workbook(file, options | {"remove_timezone": True})
        # Left alone, the file would be dated now.
        book.set_properties({"created": study.locked_at or study.created_at})
        writer, contents = _Writer(book), book.add_worksheet("Contents")
        entries = [
            entry
            for name, about, sheet in _sheets(results, tables)
            for entry in writer.table(name, about, sheet)
        ]
        writer.contents(contents, study.name, _remarks(results, tables), entries)
        book.close()


def _sheets(results: Results, tables: Sequence[Table]) -> Iterator[tuple[str, str, Sheet]]:
    known = [by for by in BREAKDOWNS.values() if by.is_known(results)]
    for table in tables:
        yield table.name, table.about, table.build(results, "")
        for by in known if table.can_be_grouped else ():
            about = f"{table.title}, by {by.title.lower()}."
            yield f"{table.name} by {by.name}", about, table.build(results, by.name)


def _remarks(results: Results, tables: Sequence[Table]) -> list[str]:
    private = " and ".join(table.name for table in tables if table.shows == Shows.PEOPLE)
    return [
        *caveats_of(results),
        *([f"For administrators only: {private} can hold e-mail addresses."] if private else []),
        "Rates are fractions, with 95% intervals. Times are in UTC. An empty cell is not known.",
        "What graders typed is here as they typed it, so read it before you publish it.",
    ]


class _Writer:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#e6eff8"})
        self._title = book.add_format({"bold": True, "font_size": 14})
        self._time = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        # Excel would take "=1+1" for a formula as soon as someone edited the cell.
        self._quoted = book.add_format({"quote_prefix": True})

    def table(self, name: str, about: str, sheet: Sheet) -> Iterator[_Entry]:
        """In as many sheets as it needs."""
        rows = iter(sheet.rows)
        for part in count(1):
            first = list(islice(rows, min(_ROWS_MEASURED, MOST_ROWS - 1)))
            if part > 1 and not first:
                return
            ending = f" ({part})" if part > 1 else ""
            page = self._book.add_worksheet(name[: _LONGEST_NAME - len(ending)] + ending)
            self._head(page, sheet.columns, first)
            rest = islice(rows, MOST_ROWS - 1 - len(first))
            written = self._fill(page, sheet.columns, chain(first, rest))
            page.autofilter(0, 0, written, len(sheet.columns) - 1)
            yield _Entry(page.name, written, about if part == 1 else f"Continues “{name}”.")

    def contents(
        self, page: Any, title: str, remarks: Sequence[str], entries: Sequence[_Entry]
    ) -> None:
        for column, width in enumerate((30, 10, 90)):
            page.set_column(column, column, width)
        page.write_string(0, 0, f"Results of {title}", self._title)
        for row, remark in enumerate(remarks, 1):
            page.write_string(row, 0, remark)
        top = len(remarks) + 2
        page.write_row(top, 0, ("Sheet", "Rows", "Holds"), self._heading)
        for row, entry in enumerate(entries, top + 1):
            page.write_url(row, 0, f"internal:'{entry.sheet}'!A1", string=entry.sheet)
            page.write_number(row, 1, entry.rows)
            page.write_string(row, 2, entry.about)

    def _head(self, page: Any, columns: Sequence[str], first: Sequence[list[Cell]]) -> None:
        page.freeze_panes(1, 1)
        for place, name in enumerate(columns):
            texts = (len(cell) for row in first if isinstance(cell := row[place], str))
            page.set_column(
                place, place, max(len(name) + 4, min(max(texts, default=0) + 2, 50), 10)
            )
            page.write_string(0, place, name, self._heading)

    def _fill(self, page: Any, columns: Sequence[str], rows: Iterable[list[Cell]]) -> int:
        times, number = {place for place, name in enumerate(columns) if name.endswith("_at")}, 0
        for number, row in enumerate(rows, 1):
            for place, cell in enumerate(map(typed, row)):
                if cell is None or cell == "":
                    continue
                if isinstance(cell, bool):
                    page.write_boolean(number, place, cell)
                elif not isinstance(cell, str):
                    page.write_number(number, place, cell)
                elif place in times:
                    time = datetime.fromisoformat(cell).astimezone(UTC)
                    page.write_datetime(number, place, time, self._time)
                else:
                    style = self._quoted if cell[0] in "=+-@" else None
                    text = fitted(cell, remark="cut short; the table’s JSON has it whole")
                    page.write_string(number, place, text, style)
        return number
