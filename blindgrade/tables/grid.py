"""What CSV and sheets share: a header among titles, and numbered records below it."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass

from blindgrade.tables.cells import as_text
from blindgrade.tables.columns import LONGEST_HEADING, Columns
from blindgrade.tables.problems import quoted, some_of
from blindgrade.tables.rows import RowMaker, is_filled, table_of, with_examples
from blindgrade.tables.table import Heading, Table, letters_of

Record = tuple[int, Sequence[object]]
"""A row's number as a spreadsheet shows it, and its cells."""

ROWS_SEARCHED = 50
"""The header is among this many filled rows."""

_DECIMAL_COMMA = re.compile(r"\d{1,9},\d{1,2}")
_POINT_OR_THOUSAND = re.compile(r"[1-9]\d{0,2}\.\d{3}")


@dataclass(frozen=True)
class Header:
    number: int = 0
    cells: Sequence[str] = ()
    named: frozenset[str] = frozenset()
    """The wanted columns that it has."""

    @property
    def merit(self) -> tuple[int, int]:
        return len(self.named), sum(map(is_filled, self.cells))


def has_content(cells: Sequence[object]) -> bool:
    return any(map(is_filled, cells))


def find_header(records: Sequence[Record], columns: Columns) -> Header:
    """The row that names most of the wanted columns. If none names any, the first wide one."""
    headers = []
    for number, cells in records[:ROWS_SEARCHED]:
        texts = [as_text(cell) for cell in cells]
        headers.append(Header(number, texts, frozenset(columns.named_in(texts))))
    if any(header.named for header in headers):
        return max(headers, key=lambda header: header.merit)
    widest = max((header.merit[1] for header in headers), default=0)
    return next((header for header in headers if 2 * header.merit[1] > widest), Header())


def headings_of(header: Header, records: Sequence[Record], columns: Columns) -> list[Heading]:
    """Refuses a header that will not do."""
    below = [cells for number, cells in records if number > header.number]
    width = max(map(filled_width, [header.cells, *below]))
    typed = [*header.cells[:width], *[""] * (width - len(header.cells))]
    headings = with_examples(columns.headings_for(typed, lettered=True), below)
    pairs = zip(headings, typed, strict=True)
    columns.check([one for one, text in pairs if text or one.example or one.column])
    return headings


def filled_width(cells: Sequence[object]) -> int:
    width = len(cells)
    while width and not is_filled(cells[width - 1]):
        width -= 1
    return width


def body_of(header: Header, records: Sequence[Record]) -> list[Record]:
    """The records below the header. Files joined end to end repeat it."""
    spelling = _spelling(header.cells)
    first = next((index for index, letters in enumerate(spelling) if letters), 0)
    return [
        (number, cells)
        for number, cells in records
        if number > header.number
        and not (
            first < min(len(cells), len(spelling))
            and _letters(cells[first]) == spelling[first]
            and _spelling(cells) == spelling
        )
    ]


def grid_table(
    header: Header,
    records: Sequence[Record],
    columns: Columns,
    *,
    decimal_comma: bool,
    warnings: Sequence[str] = (),
) -> Table:
    headings = headings_of(header, records, columns)
    body = body_of(header, records)
    maker = RowMaker(headings, columns, decimal_comma=decimal_comma)
    rows = [maker.row(f"row {number}", cells) for number, cells in body]
    blank = [
        heading
        for index, heading in enumerate(headings)
        if not heading.column and not has_content(header.cells[index : index + 1])
    ]
    unused = [one for one in blank if not _holds_more_than_a_count(headings.index(one), body)]
    above = [(number, cells) for number, cells in records[:ROWS_SEARCHED] if number < header.number]
    table = table_of(
        [heading for heading in headings if heading not in unused],
        rows,
        columns,
        [
            *warnings,
            *_about_rows_above(header, above),
            *([] if decimal_comma else _about_mixed_marks(headings, body)),
            *(
                f"Column {one.letter} has no heading. It holds {quoted(one.example)}."
                for one in blank
                if one not in unused
            ),
        ],
    )
    titles = {number: " ".join(map(as_text, cells)).strip() for number, cells in above}
    return dataclasses.replace(table, titles=titles)


def _letters(cell: object) -> str:
    return letters_of(str(cell)[:LONGEST_HEADING])


def _spelling(cells: Sequence[object]) -> list[str]:
    return list(map(_letters, cells[: filled_width(cells)]))


def _about_mixed_marks(headings: Sequence[Heading], body: Sequence[Record]) -> list[str]:
    """Beside a quoted "7,5", 1.234 is no longer plainly a fraction."""
    wanted = [index for index, heading in enumerate(headings) if heading.column]
    cells = [str(row[index]) for _, row in body[:1000] for index in wanted if index < len(row)]
    comma = next(filter(_DECIMAL_COMMA.fullmatch, cells), "")
    point = next(filter(_POINT_OR_THOUSAND.fullmatch, cells), "")
    if not (comma and point):
        return []
    return [
        f"{quoted(point)} is read as a fraction, though {quoted(comma)} has a decimal comma. "
        f"If it is {point.replace('.', '')}, write it so."
    ]


def _holds_more_than_a_count(index: int, body: Sequence[Record]) -> bool:
    """pandas and R number the rows in a first column that has no heading."""
    filled = (cells[index] for _, cells in body if index < len(cells) and is_filled(cells[index]))
    return any(index or not str(cell).isdecimal() for cell in filled)


def _about_rows_above(header: Header, above: Sequence[Record]) -> list[str]:
    """A title is narrow. A row as wide as the header may be data, sorted to the top by mistake."""
    width = max(2, header.merit[1])
    wide = [str(number) for number, cells in above if sum(map(is_filled, cells)) >= width]
    if not wide:
        return []
    return [
        f"The header is row {header.number}, and the rows above it ({some_of(wide)}) were not "
        "read. Move them below it if they belong to the table."
    ]
