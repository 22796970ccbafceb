import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

from lxml import etree

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.spreadsheetml.areas import LAST_COLUMN, LAST_ROW
from blindgrade.documents.spreadsheetml.cells import Cell
from blindgrade.documents.spreadsheetml.package import SheetEntry
from blindgrade.documents.text_encoding import decode_text

from .blocks import PartWriter, store_sheet
from .extent import find_extent
from .sheets import Line, Sheet, check_size
from .styles import Styles
from .text_width import text_width

_NUMBER = re.compile(r"\s*[-+(]?[$€£]?\d[\d,]*(\.\d+)?([eE][-+]?\d+)?%?\)?\s*")
_DECLARED_DELIMITER = re.compile(r"sep=([,;|\t])\r?\n")  # Excel obeys this line, and hides it
_WIDEST_COLUMN = 420
_FORMATS = """<styleSheet><cellXfs>
    <xf/><xf><alignment horizontal="right"/></xf><xf><alignment wrapText="1" vertical="top"/></xf>
</cellXfs></styleSheet>"""
_PLAIN, _RIGHT, _WRAPPED = range(3)


def preview_table(path: Path, folder: Path) -> Preview:
    """Write a CSV or TSV file into `folder` as a workbook of one sheet. Fields stay as written."""
    styles = Styles(etree.fromstring(_FORMATS), etree.Element("theme"))
    sheet = Sheet(SheetEntry("Table", "", hidden=False, is_chart=False), frozen=(1, 0))
    text = decode_text(path.read_bytes())
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if declared := _DECLARED_DELIMITER.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text, path.suffix)
    records = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    for row, record in enumerate(records, 1):
        if row > LAST_ROW or len(record) > LAST_COLUMN:
            raise DocumentError("The table has more rows or columns than a spreadsheet can hold.")
        for column, field in enumerate(record, 1):
            if not field:
                continue
            width = round(text_width(field[:200], styles.font)) + 16
            style = _RIGHT if _NUMBER.fullmatch(field) else _PLAIN
            wraps = width > _WIDEST_COLUMN or "\n" in field
            sheet.cells[row, column] = Cell(field, style=_WRAPPED if wraps else style)
            if width > sheet.column(column).size:
                sheet.columns[column] = Line(min(width, _WIDEST_COLUMN))
        check_size(len(sheet.cells))
    writer = PartWriter(folder)
    return writer.finish([store_sheet(sheet, find_extent(sheet, styles), [], styles, writer)])


def _delimiter(text: str, suffix: str) -> str:
    """The one that splits the most of the first records into the same number of fields."""

    def agreement(delimiter: str) -> int:
        records = csv.reader(io.StringIO(text[:65536], newline=""), delimiter=delimiter)
        lengths = Counter(len(record) for record in islice(records, 50) if len(record) > 1)
        return max(lengths.values(), default=0)

    return max("\t,;|" if suffix.lower() == ".tsv" else ",;\t|", key=agreement)
