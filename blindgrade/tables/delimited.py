"""CSV, with the delimiters, titles and blank rows that spreadsheets add."""

import csv
import io
import itertools
from dataclasses import dataclass

from blindgrade.tables.problems import Problems, some_of
from blindgrade.tables.table import MOST_TABLE_BYTES, Columns, Row, Table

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
    names = columns.names_for(header.headings)
    while not names[-1]:
        names.pop()
    records = csv.reader(
        itertools.islice(io.StringIO(text), header.lines_above + 1, None),
        delimiter=header.delimiter,
        skipinitialspace=any(heading.startswith(" ") for heading in header.headings[1:]),
        strict=True,
    )
    problems = Problems()
    rows, short = [], []
    number = header.lines_above + 1
    try:
        for record in records:
            number += 1
            if not "".join(record).strip() or _repeats(names, record, columns):
                continue
            if "".join(record[len(names) :]).strip():
                problems.add(f"Row {number} has {len(record)} cells for {len(names)} columns.")
            elif len(record) < len(names):
                short.append(str(number))
            cells: dict[str, object] = {
                name: cell for name, cell in zip(names, record, strict=False) if name in columns
            }
            rows.append(Row(f"row {number}", cells, may_use_decimal_comma=header.delimiter != ","))
    except csv.Error:
        problems.add(f"Row {number + 1} has a quote that is not closed, or text after one.")
    problems.refuse_if_any(advice=[_QUOTING_ADVICE])
    warnings = [
        f"Some rows have fewer cells than the header ({some_of(short)}). "
        "Their last columns were read as empty."
    ]
    return Table([name for name in names if name], rows, warnings if short else [])


def _find_header(text: str, columns: Columns) -> _Header:
    lines = itertools.islice(io.StringIO(text), _MOST_LINES_ABOVE_HEADER + 1)
    readings = [
        _Header(above, delimiter, next(csv.reader([line], delimiter=delimiter), []))
        for above, line in enumerate(lines)
        for delimiter in _DELIMITERS
    ]
    keyed = [r for r in readings if columns.key in map(columns.name_for, r.headings)]
    if not keyed:
        widest = max(readings[: len(_DELIMITERS)], key=lambda r: len(r.headings), default=None)
        raise columns.key_is_missing(widest.headings if widest else [])
    return max(keyed, key=lambda reading: sum(name in columns for name in reading.headings))


def _repeats(names: list[str], record: list[str], columns: Columns) -> bool:
    """Files joined end to end repeat their header."""
    return all(
        columns.name_for(cell[:200]) == name
        for name, cell in itertools.zip_longest(names, record[: len(names)], fillvalue="")
    )
