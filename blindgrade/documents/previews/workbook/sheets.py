"""A sheet as its file describes it, before it is laid out."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lxml import etree

from blindgrade.documents.spreadsheetml.areas import LAST_COLUMN, Area, Position, parse_area
from blindgrade.documents.spreadsheetml.cells import (
    Cell,
    CellReader,
    ErrorValue,
    RowStream,
    read_text,
)
from blindgrade.documents.spreadsheetml.package import (
    Element,
    Package,
    SheetEntry,
    find,
    flag,
    integer,
    number,
)

from .by_row import ByRow
from .looks import Layer
from .styles import Styles
from .text_width import PIXELS_PER_POINT, text_measure

USUAL_COLUMN_WIDTH = 68
# How far formatting alone is followed beyond the last content.
ROW_REACH = 200
COLUMN_REACH = 60


@dataclass(frozen=True, slots=True)
class Line:
    """A row or a column."""

    size: int
    hidden: bool = False
    fixed: bool = False
    style: int = 0


@dataclass
class Sheet:
    entry: SheetEntry
    settings: Element = field(default_factory=lambda: etree.Element("worksheet"))
    """The sheet's XML, without its cells."""
    cells: ByRow[Cell] = field(default_factory=ByRow)
    size: int = 0
    """How many cells were read."""
    cut: tuple[int, int] | None = None
    """If there were too many: the last row that was read, and the last that has content."""
    rich_values: dict[Position, int] = field(default_factory=dict)
    rows: dict[int, Line] = field(default_factory=dict)
    columns: dict[int, Line] = field(default_factory=dict)
    default_row: Line = Line(20)
    default_column: Line = Line(USUAL_COLUMN_WIDTH)
    merges: list[Area] = field(default_factory=list)
    lists: list[dict[str, Any]] = field(default_factory=list)
    shows_zeros: bool = True
    frozen: Position = (0, 0)
    below: Layer = field(default_factory=Layer)
    """Table styles, which a cell's own format covers."""
    above: Layer = field(default_factory=Layer)
    """Conditional formats, which cover a cell's own format."""
    marks: ByRow[dict[str, Any]] = field(default_factory=ByRow)
    """Notes, links, data bars, icons, sparklines, filter buttons and circular references."""
    notices: set[str] = field(default_factory=set)
    """What the sheet has and the grid lacks."""

    @cached_property
    def formulas_without_values(self) -> dict[Position, str]:
        return {
            (row, column): cell.formula
            for row, cells in self.cells.rows.items()
            for column, cell in cells.items()
            if cell.formula and cell.value is None
        }

    def row(self, number: int) -> Line:
        return self.rows.get(number, self.default_row)

    def column(self, number: int) -> Line:
        return self.columns.get(number, self.default_column)

    def mark(self, position: Position, **marks: Any) -> None:
        self.marks[position] = marks | (self.marks.get(position) or {})


def has_content(cell: Cell) -> bool:
    return (cell.value is not None and cell.value != "") or cell.formula is not None


def read_sheet(
    package: Package, entry: SheetEntry, strings: list[Cell], styles: Styles, *, most_cells: int
) -> Sheet:
    sheet = Sheet(entry)
    stream, reader = RowStream(package, entry.part), CellReader(strings)
    last_row = last_column = 0
    for row in stream:
        if sheet.size >= most_cells:
            reader.row = integer(row, "r", reader.row + 1)
            if next(row.iter("{*}v", "{*}f", "{*}is"), None) is not None:
                sheet.cut = (last_row, reader.row)
            continue
        cells = {}
        for (index, column), cell, element in reader.read_row(row):
            if has_content(cell):
                last_row, last_column = index, column if column > last_column else last_column
                if type(cell.value) is ErrorValue and element.get("vm"):
                    sheet.rich_values[index, column] = integer(element, "vm")
            elif index > last_row + ROW_REACH or column > last_column + COLUMN_REACH:
                continue
            cells[column] = cell
        if cells:
            sheet.cells.rows.setdefault(reader.row, {}).update(cells)
            sheet.size += len(cells)
        if reader.row <= last_row + ROW_REACH:
            sheet.rows[reader.row] = _read_row(row)
    sheet.settings = stream.rest
    _read_sizes(sheet, styles)
    merges = sheet.settings.iterfind("mergeCells/mergeCell")
    sheet.merges = [area for merge in merges if (area := parse_area(merge.get("ref", "")))]
    pane = find(sheet.settings, "sheetViews/sheetView/pane")
    if pane.get("state", "").startswith("frozen"):
        sheet.frozen = (integer(pane, "ySplit"), integer(pane, "xSplit"))
    sheet.shows_zeros = flag(find(sheet.settings, "sheetViews/sheetView"), "showZeros", True)
    for position, note in _read_notes(package, entry).items():
        sheet.mark(position, note=note)
    return sheet


def _pixels(points: float) -> int:
    return round(max(0, min(410, points)) * PIXELS_PER_POINT)


def _read_row(row: Element) -> Line:
    return Line(
        size=_pixels(number(row, "ht")),
        hidden=flag(row, "hidden") or number(row, "ht", 1) == 0,
        fixed=flag(row, "customHeight") and "ht" in row.attrib,
        style=integer(row, "s") if flag(row, "customFormat") else 0,
    )


def _read_sizes(sheet: Sheet, styles: Styles) -> None:
    defaults = find(sheet.settings, "sheetFormatPr")
    height = _pixels(number(defaults, "defaultRowHeight")) or sheet.default_row.size
    sheet.default_row = Line(height)
    for index, row in sheet.rows.items():
        if not row.size:
            sheet.rows[index] = Line(height, row.hidden, False, row.style)

    # Widths count digits of the workbook's default font.
    digit = text_measure(styles.font)("0")
    usual = number(defaults, "defaultColWidth") or number(defaults, "baseColWidth", 8) + 1.14
    usual = max(1, min(255, usual))
    sheet.default_column = Line(round(usual * digit))
    for column in sheet.settings.iterfind("cols/col"):
        width = max(0, min(255, number(column, "width", usual)))
        line = Line(
            size=max(2, round((width or usual) * digit)),
            hidden=flag(column, "hidden") or not width,
            style=integer(column, "style"),
        )
        first, last = max(1, integer(column, "min")), min(LAST_COLUMN, integer(column, "max"))
        sheet.columns |= dict.fromkeys(range(first, last + 1), line)


def _read_notes(package: Package, entry: SheetEntry) -> dict[Position, str]:
    notes = {
        note.get("ref", ""): str(read_text(find(note, "text")).value)
        for note in package.read_related(entry.part, "comments").iter("comment")
    }
    # A thread is also stored as a note, wrapped in advice for old versions of Excel.
    threads: dict[str, list[str]] = {}
    for reply in package.read_related(entry.part, "threadedComment").iter("threadedComment"):
        threads.setdefault(reply.get("ref", ""), []).append(reply.findtext("text", ""))
    notes |= {reference: "\n\n".join(replies) for reference, replies in threads.items()}
    return {
        (area.top, area.left): text.strip()
        for reference, text in notes.items()
        if text.strip() and (area := parse_area(reference))
    }
