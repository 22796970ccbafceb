"""Synthetic long tables: a key, then money, dates, words and counts in turn."""

import csv
import random
import zipfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from openpyxl import Workbook
from openpyxl.chart import LineChart, Reference
from openpyxl.formatting.rule import Rule
from openpyxl.styles import PatternFill
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.table import Table, TableColumn, TableStyleInfo

LAST_WORD = "Zanzibar"
"""In the last row, and nowhere else."""

_PLACES = ("North", "South", "East", "West", "Head office", "Online")
_FORMATS = ("$#,##0.00", "m/d/yyyy", "General", "General")


def _records(rows: int, columns: int) -> Iterator[list[str | float]]:
    """All but the headings."""
    draw = random.Random(1).random
    for row in range(2, rows + 1):
        record: list[str | float] = [LAST_WORD if row == rows else f"ID-{row:07d}"]
        while len(record) < columns:
            record += [round(draw() * 1e5, 2), 45_000 + int(draw() * 900)]
            record += [_PLACES[int(draw() * len(_PLACES))], int(draw() * 5000)]
        yield record[:columns]


def _headings(columns: int) -> list[str]:
    return [f"Field {number}" for number in range(1, columns + 1)]


def write_csv(path: Path, rows: int, columns: int) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_headings(columns))
        writer.writerows(_records(rows, columns))


def write_xlsx(path: Path, rows: int, columns: int, *, formulas: bool) -> None:
    """A striped table with frozen headings.

    `formulas` adds all that needs LibreOffice: a last column of formulas without values, a
    conditional format with a formula, and a chart.
    """
    letters = [get_column_letter(number) for number in range(1, columns + 1)]
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.append(_headings(columns))
    sheet.freeze_panes = "B2"
    styles = [0]
    for at, letter in enumerate(letters[1:]):
        sheet[f"{letter}1"].number_format = _FORMATS[at % len(_FORMATS)]
        styles.append(sheet[f"{letter}1"].style_id)
    look = TableStyleInfo(name="TableStyleMedium2", showRowStripes=True)
    table = Table(displayName="Data", ref=f"A1:{letters[-1]}{rows}", tableStyleInfo=look)
    table.tableColumns = [
        TableColumn(at, name=name) for at, name in enumerate(_headings(columns), 1)
    ]
    sheet.add_table(table)
    if formulas:
        yellow = DifferentialStyle(fill=PatternFill(bgColor="FFFF00"))
        rule = Rule("expression", formula=["$B2>90000"], dxf=yellow)
        sheet.conditional_formatting.add(f"A2:{letters[-1]}{rows}", rule)
        chart = LineChart()
        chart.add_data(Reference(sheet, 2, 2, 2, 30))
        sheet.add_chart(chart, "L3")
    book.save(frame := BytesIO())

    # openpyxl would take minutes over the rows themselves.
    with zipfile.ZipFile(frame) as parts, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name in parts.namelist():
            head, end, tail = parts.read(name).partition(b"</sheetData>")
            with file.open(name, "w") as member:
                member.write(head)
                for row, record in enumerate(_records(rows, columns) if end else (), 2):
                    if formulas:
                        record[-1] = f"=B{row}*E{row}"
                    cells = map(_cell, (f"{letter}{row}" for letter in letters), styles, record)
                    member.write(f'<row r="{row}">{"".join(cells)}</row>'.encode())
                member.write(end + tail)


def _cell(name: str, style: int, value: str | float) -> str:
    if not isinstance(value, str):
        return f'<c r="{name}" s="{style}"><v>{value}</v></c>'
    if value.startswith("="):
        return f'<c r="{name}" s="{style}"><f>{value[1:]}</f></c>'
    return f'<c r="{name}" t="inlineStr"><is><t>{value}</t></is></c>'
