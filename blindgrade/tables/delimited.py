"""CSV, with the delimiters, titles and blank rows that spreadsheets add."""

import csv
import io
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from blindgrade.errors import Refusal
from blindgrade.tables.columns import Columns
from blindgrade.tables.problems import Problems, some_of
from blindgrade.tables.rows import RowMaker, table_of
from blindgrade.tables.table import MOST_TABLE_BYTES, Table

_DELIMITERS = ",;\t|"
_MOST_LINES_ABOVE_HEADER = 20
_QUOTING_ADVICE = (
    'Put a cell that holds a delimiter, a line break or a quote in quotes, and double its own ("").'
)

# The default of 128 KB is less than a long deliverable, and there is no setting per reader.
csv.field_size_limit(max(csv.field_size_limit(), MOST_TABLE_BYTES))


@dataclass(frozen=True)
class _Header:
    lines_above: int
    delimiter: str
    headings: list[str]


def read_delimited(text: str, columns: Columns) -> Table:
    header = _find_header(text, columns)
    (_, headings), *records = _records(text, header)
    names = list(headings)
    while not names[-1].strip():
        names.pop()
    found = columns.headings_for(names, lettered=True)
    columns.check(found)
    filled = {
        number: record
        for number, record in records
        if "".join(record).strip() and record != headings
    }
    warnings = _check_lengths(filled, named=len(names), in_header=len(headings))
    maker = RowMaker(found, columns, decimal_comma=header.delimiter != ",")
    rows = [maker.row(f"row {number}", record) for number, record in filled.items()]
    return table_of(found, rows, columns, warnings)


def _records(text: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The header and all below it, numbered as a spreadsheet numbers them."""
    reader = csv.reader(
        itertools.islice(io.StringIO(text), header.lines_above, None),
        delimiter=header.delimiter,
        skipinitialspace=any(heading.startswith(" ") for heading in header.headings[1:]),
        strict=True,
    )
    number = header.lines_above
    try:
        for number, record in enumerate(reader, header.lines_above + 1):
            yield number, record
    except csv.Error:
        raise Refusal(
            f"Row {number + 1} has an unclosed quote, or text after a quote.\n{_QUOTING_ADVICE}"
        ) from None


def _check_lengths(records: dict[int, list[str]], *, named: int, in_header: int) -> list[str]:
    """A bare delimiter in a cell shifts its row, even when only an empty cell falls off."""
    all_alike = len({len(record) for record in records.values()}) == 1
    problems = Problems()
    for number, record in records.items():
        if "".join(record[named:]).strip() or (len(record) > in_header and not all_alike):
            problems.add(f"Row {number} has {len(record)} cells for {named} columns.")
    problems.advise(_QUOTING_ADVICE)
    problems.refuse_if_any()
    if any(len(record) > in_header for record in records.values()):
        return [f"Every row has more cells than the header. Is one cut in two? {_QUOTING_ADVICE}"]
    if short := [str(number) for number, record in records.items() if len(record) < named]:
        return [
            f"Some rows have fewer cells than the header ({some_of(short)}). "
            "Their last columns were read as empty."
        ]
    return []


def _find_header(text: str, columns: Columns) -> _Header:
    lines = itertools.islice(io.StringIO(text), _MOST_LINES_ABOVE_HEADER + 1)
    readings = [
        _Header(above, delimiter, next(csv.reader([line], delimiter=delimiter), []))
        for above, line in enumerate(lines)
        for delimiter in _DELIMITERS
    ]
    keyed = [r for r in readings if columns.key in columns.named_in(r.headings)]
    if not keyed:
        widest = max(readings[: len(_DELIMITERS)], key=lambda r: len(r.headings), default=None)
        raise columns.key_is_missing(columns.headings_for(widest.headings if widest else []))
    return max(keyed, key=lambda reading: len(columns.named_in(reading.headings)))
