"""CSV and TSV files. They are read as a stream, so memory does not grow with their size."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, repeat, zip_longest
from pathlib import Path

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.spreadsheetml.areas import LAST_COLUMN
from blindgrade.documents.text_encoding import decode_text, legacy_encoding

from .extent import LEAST_COLUMNS, LEAST_ROWS
from .parts import BLOCK_WEIGHT, FIRST_BLOCK_WEIGHT, PartWriter, row_weight
from .sheets import USUAL_COLUMN_WIDTH
from .stored import FIELD_STYLES, USUAL_ROW_HEIGHT, Json
from .styles import DEFAULT_FONT
from .text_width import text_measure

MOST_ROWS = 5_000_000
MOST_FIELDS = 100_000_000

_DECLARED_DELIMITER = re.compile(r"sep=([,;|\t])\r?\n")  # Excel obeys this line, and hides it
_OTHER_DELIMITER = re.compile(r"([;|\t])")
_DECIMAL = re.compile(r"[^\d,]{0,5}\d[\d.'\s]*,\d+[^,]{0,6}")  # Such as "-1.200,50 €"
_WIDEST_COLUMN = 420
_SAMPLE = 65_536
_ENCODINGS = ("utf-8-sig", "utf-32", "utf-16", "utf-16-le", "utf-16-be")

Record = list[str]


def preview_table(path: Path, folder: Path) -> Preview:
    """Write a CSV or TSV file into `folder` as a workbook of one sheet. Fields stay as written."""
    writer, measure = PartWriter(folder), text_measure(DEFAULT_FONT)
    widths = dict.fromkeys(range(1, LEAST_COLUMNS + 1), USUAL_COLUMN_WIDTH)
    blocks: list[Json] = []
    records, rows, fields, cut = _records(path), 0, 0, None
    for block in _blocks(records):
        for column, texts in enumerate(zip_longest(*block, fillvalue=""), 1):
            width = min(_WIDEST_COLUMN, round(measure(max(texts, key=len)[:200])) + 16)
            widths[column] = max(width, widths.get(column, USUAL_COLUMN_WIDTH))
        if len(widths) > LAST_COLUMN:
            raise DocumentError(f"The table has more than {LAST_COLUMN:,} columns.")
        place = {"first": rows + 1, "last": rows + len(block), "hidden": 0}
        place["height"] = USUAL_ROW_HEIGHT * len(block)
        blocks.append(writer.add_block({"records": block}, block) | place)
        rows, fields = rows + len(block), fields + sum(map(len, block))
        if (rows >= MOST_ROWS or fields >= MOST_FIELDS) and (rest := sum(1 for _ in records)):
            cut = [rows, rows + rest]
            break
    description = {
        "font": DEFAULT_FONT,
        "gridlines": True,
        "frozen": [1, 0],
        "columns": [{"column": column, "width": width} for column, width in widths.items()],
        "styles": FIELD_STYLES,
        "blocks": blocks,
        "drawings": [],
        "cut": cut,
    }
    return writer.finish([{"name": "Table", "part": writer.add_json(description)}])


def _blocks(records: Iterator[Record]) -> Iterator[list[Record]]:
    """The first record is a block of its own, to be frozen."""
    budgets = chain([1, FIRST_BLOCK_WEIGHT], repeat(BLOCK_WEIGHT))
    block, room = [], next(budgets)
    for record in records:
        block.append(record)
        room -= row_weight(len(record), LEAST_COLUMNS)
        if room <= 0:
            yield block
            block, room = [], next(budgets)
    if block:
        yield block


def _records(path: Path) -> Iterator[Record]:
    """A short table is followed by empty records, to fill the view."""
    csv.field_size_limit(max(csv.field_size_limit(), min(path.stat().st_size, 2**31 - 1)))
    with path.open(encoding=_encoding(path), errors="replace", newline="") as lines:
        start = lines.read(_SAMPLE)
        lines.seek(0)
        if declared := _DECLARED_DELIMITER.match(start):
            lines.readline()
        delimiter = declared[1] if declared else _delimiter(start, path.suffix)
        records = csv.reader(lines, delimiter=delimiter)
        yield from islice(chain(records, repeat(Record())), LEAST_ROWS)
        yield from records


def _encoding(path: Path) -> str:
    """The one that `decode_text` takes for the file's start and its stretches beyond ASCII."""
    with path.open("rb") as file:
        start = file.read(_SAMPLE)
        telling = (chunk for chunk in iter(lambda: file.read(_SAMPLE), b"") if not chunk.isascii())
        sample = b"".join([start, *islice(telling, 16)])
    text = decode_text(sample)
    alike = (
        name for name in (*_ENCODINGS, legacy_encoding(sample)) if _reads_as(sample, name, text)
    )
    return next(alike, "utf-8-sig")


def _reads_as(sample: bytes, encoding: str, text: str) -> bool:
    try:
        return io.TextIOWrapper(io.BytesIO(sample), encoding, "replace", newline="").read() == text
    except UnicodeError:
        # The encoding wants a byte order mark.
        return False


def _delimiter(start: str, suffix: str) -> str:
    """The one that splits the most of the first records into the same number of fields.

    Decimal commas split rows evenly too. Those of a number next to another delimiter do not count.
    """

    def agreement(delimiter: str, text: str) -> int:
        records = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        filled = islice(filter(None, records), 200)
        lengths = Counter(len(record) for record in filled if len(record) > 1)
        return max(lengths.values(), default=0)

    def evidence(delimiter: str) -> tuple[int, int]:
        text = _without_decimal_commas(start) if delimiter == "," else start
        return agreement(delimiter, text), agreement(delimiter, start)

    return max("\t,;|" if suffix.lower() == ".tsv" else ",;\t|", key=evidence)


def _without_decimal_commas(text: str) -> str:
    lines = map(_OTHER_DELIMITER.split, text.splitlines(keepends=True))
    return "".join(
        field.replace(",", ".") if fields[1:] and _DECIMAL.fullmatch(field) else field
        for fields in lines
        for field in fields
    )
