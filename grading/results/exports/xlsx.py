"""The XLSX format, written as it is sent.

XlsxWriter and openpyxl give no byte until the last row is in, and take over eight times as long.
A study's rubric marks run to millions of rows, which would keep a request silent for many minutes.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

EMPTY, TRUE, FALSE = "<c/>", '<c t="b"><v>1</v></c>', '<c t="b"><v>0</v></c>'

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_DAY_ZERO, _DAY = datetime(1899, 12, 30, tzinfo=UTC), timedelta(days=1)
# What XML cannot hold, and text that would be read as the escape for it.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_FROZEN = '<pane xSplit="1" ySplit="1" topLeftCell="B2" activePane="bottomRight" state="frozen"/>'


class Style(IntEnum):
    """Places in `cellXfs` below."""

    PLAIN, HEADING, TITLE, TIME, QUOTED, LINK = range(6)


_FONT = '<font>{}<sz val="{}"/>{}<name val="Calibri"/></font>'.format
_STYLES = f"""<styleSheet xmlns="{_MAIN}">
<numFmts count="1"><numFmt numFmtId="164" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>
<fonts count="4">{_FONT("", 11, "")}{_FONT("<b/>", 11, "")}{_FONT("<b/>", 14, "")}
{_FONT("<u/>", 11, '<color rgb="FF1F5A96"/>')}</fonts>
<fills count="3"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill>
<fill><patternFill patternType="solid"><fgColor rgb="FFE6EFF8"/></patternFill></fill></fills>
<borders count="2"><border><left/><right/><top/><bottom/><diagonal/></border>
<border><left/><right/><top/><bottom style="thin"/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="6"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="2" borderId="1" xfId="0" applyFont="1" applyFill="1"
 applyBorder="1"/>
<xf numFmtId="0" fontId="2" fillId="0" borderId="0" xfId="0" applyFont="1"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" quotePrefix="1"/>
<xf numFmtId="0" fontId="3" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>"""


def text_cell(text: str, style: Style = Style.PLAIN) -> str:
    safe = escape(_UNSAFE.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
    styled = f' s="{style:d}"' if style else ""
    return f'<c{styled} t="inlineStr"><is><t xml:space="preserve">{safe}</t></is></c>'


def number_cell(number: float) -> str:
    return f"<c><v>{number}</v></c>"


def time_cell(time: datetime) -> str:
    return f'<c s="{Style.TIME:d}"><v>{(time - _DAY_ZERO) / _DAY}</v></c>'


def row_of(number: int, cells: Iterable[str]) -> str:
    """Rows count from 1, and their cells from the first column."""
    return f'<row r="{number}">{"".join(cells)}</row>'


def sheet_start(widths: Sequence[int], *, frozen: bool = False) -> str:
    columns = "".join(
        f'<col min="{place}" max="{place}" width="{width}" customWidth="1"/>'
        for place, width in enumerate(widths, 1)
    )
    view = f'<sheetView workbookViewId="0">{_FROZEN if frozen else ""}</sheetView>'
    start = f'{_XML}<worksheet xmlns="{_MAIN}"><sheetViews>{view}</sheetViews>'
    return f"{start}<cols>{columns}</cols><sheetData>"


def end_with_filter(rows: int, columns: int) -> str:
    letters = ""
    while columns:
        columns, letter = divmod(columns - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f'</sheetData><autoFilter ref="A1:{letters}{rows}"/></worksheet>'


def end_with_links(sheet_by_row: dict[int, str]) -> str:
    """The first cell of each of these rows leads to a sheet."""
    links = "".join(
        f'<hyperlink ref="A{row}" location={quoteattr(f"{name!r}!A1")}/>'
        for row, name in sheet_by_row.items()
    )
    return f"</sheetData><hyperlinks>{links}</hyperlinks></worksheet>"


class Package:
    """Its methods yield the bytes that are ready. They hold no date, so they can be repeated."""

    def __init__(self) -> None:
        self._ready = _Ready()
        self._zip = ZipFile(self._ready, "w", ZIP_DEFLATED, compresslevel=3)  # type: ignore[call-overload]

    def sheet(self, place: int, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """Places count from 1, and can be filled in any order. A sheet must be under 2 GB."""
        return self._part(f"xl/worksheets/sheet{place}.xml", pieces)

    def close(self, names: Sequence[str]) -> Iterator[bytes]:
        for path, text in _frame(names).items():
            yield from self._part(path, [(_XML + text).encode()])
        self._zip.close()
        yield from self._ready.take()

    def _part(self, path: str, pieces: Iterable[bytes]) -> Iterator[bytes]:
        with self._zip.open(path, "w") as part:
            for piece in pieces:
                part.write(piece)
                yield from self._ready.take()


class _Ready:
    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, piece: bytes) -> int:
        self._pieces.append(piece)
        return len(piece)

    def flush(self) -> None: ...

    def take(self) -> Iterator[bytes]:
        whole, self._pieces = b"".join(self._pieces), []
        if whole:
            yield whole


def _frame(names: Sequence[str]) -> dict[str, str]:
    parts = {f"worksheets/sheet{place}.xml": "worksheet" for place in range(1, len(names) + 1)}
    parts["styles.xml"] = "styles"
    types = "".join(
        f'<Override PartName="/xl/{path}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for path, kind in {"workbook.xml": "sheet.main", **parts}.items()
    )
    sheets = "".join(
        f'<sheet name={quoteattr(name)} sheetId="{place}" r:id="rId{place}"/>'
        for place, name in enumerate(names, 1)
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": _relations({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": _relations(parts),
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>",
        "xl/styles.xml": _STYLES,
    }


def _relations(kind_by_path: dict[str, str]) -> str:
    each = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{path}"/>'
        for number, (path, kind) in enumerate(kind_by_path.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{each}</Relationships>'
