from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from openpyxl import Workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.chart.axis import ChartLines
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.title import title_maker
from openpyxl.drawing.line import LineProperties
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.worksheet import Worksheet

from config.operations.demo.samples.builders.archives import undated
from config.operations.demo.samples.builders.parts import FOOTER, INK, MUTED, RULE, WHITE, Look

HEADER_ROW = 4
Value = str | float | date | None


@dataclass(frozen=True)
class Column:
    heading: str | date
    width: int = 12
    number_format: str = ""  # none for text


@dataclass(frozen=True)
class SheetChart:
    """Bars from some columns, counted from 1: stacked for each row, or else the last row alone."""

    title: str
    first_column: int
    last_column: int
    of_total: bool = False


@dataclass(frozen=True)
class Sheet:
    """A table whose data starts in row 5. In a formula, `{row}` is the number of its own row."""

    name: str
    title: str
    subtitle: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Value]]
    ends_in_total: bool = False
    notes: Sequence[str] = ()
    chart: SheetChart | None = None


def workbook(look: Look, *sheets: Sheet) -> bytes:
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator, book.properties.description = None, FOOTER
    for sheet in sheets:
        page = book.create_sheet(sheet.name)
        page.sheet_view.showGridLines = False
        page.freeze_panes = f"A{HEADER_ROW + 1}"
        page.sheet_properties.tabColor = look.accent
        page.cell(1, 1, sheet.title).font = Font(look.font, 16, b=True, color=look.accent)
        page.cell(2, 1, sheet.subtitle).font = Font(look.font, 10, color=MUTED)
        page.row_dimensions[1].height = 28
        _add_table(page, sheet, look)
        last_row = page.max_row
        for row, note in enumerate(sheet.notes, start=last_row + 2):
            page.cell(row, 1, note).font = Font(look.font, 11, color=INK)
        if sheet.chart:
            page.add_chart(_bars(page, sheet.chart, last_row, look), f"A{page.max_row + 2}")
    return undated(book.save)


def _add_table(page: Worksheet, sheet: Sheet, look: Look) -> None:
    headings = [column.heading for column in sheet.columns]
    for row, values in enumerate([headings, *sheet.rows], start=HEADER_ROW):
        header = row == HEADER_ROW
        total = sheet.ends_in_total and row == HEADER_ROW + len(sheet.rows)
        filled = header and look.bold
        page.row_dimensions[row].height = 22
        for number, (column, value) in enumerate(zip(sheet.columns, values, strict=True), start=1):
            cell = page.cell(
                row, number, value.format(row=row) if isinstance(value, str) else value
            )
            page.column_dimensions[cell.column_letter].width = column.width
            cell.number_format = (
                "mmm yyyy" if isinstance(value, date) else column.number_format or "General"
            )
            cell.font = Font(look.font, 11, b=header or total, color=WHITE if filled else INK)
            cell.alignment = Alignment("right" if column.number_format else "left", "center")
            cell.border = Border(bottom=Side("thin", look.accent if header or total else RULE))
            if header or total:
                cell.fill = PatternFill("solid", look.accent if filled else look.tint())


def _bars(page: Worksheet, spec: SheetChart, last_row: int, look: Look) -> BarChart:
    chart = BarChart()
    first, last = spec.first_column, spec.last_column
    if spec.of_total:
        chart.add_data(Reference(page, first, last_row, last, last_row), from_rows=True)
        chart.set_categories(Reference(page, first, HEADER_ROW, last, HEADER_ROW))
        chart.x_axis.number_format = "mmm yyyy"
    else:
        chart.add_data(Reference(page, first, HEADER_ROW, last, last_row), titles_from_data=True)
        chart.set_categories(Reference(page, 1, HEADER_ROW + 1, 1, last_row))
        chart.grouping, chart.overlap = "stacked", 100
    for series, colour in zip(
        chart.series, look.series_colours(len(chart.series))[::-1], strict=True
    ):
        series.graphicalProperties = GraphicalProperties(solidFill=colour)
    if len(chart.series) == 1:
        chart.legend = None
    title = title_maker(spec.title)
    title.overlay = False  # Excel would otherwise draw it over the bars
    chart.title = title
    chart.width, chart.height, chart.gapWidth = 18, 8, 70
    chart.x_axis.delete = chart.y_axis.delete = chart.varyColors = chart.roundedCorners = False
    chart.y_axis.scaling.min, chart.y_axis.number_format = 0, "$#,##0"
    chart.y_axis.majorGridlines = ChartLines(GraphicalProperties(ln=LineProperties(solidFill=RULE)))
    return chart
