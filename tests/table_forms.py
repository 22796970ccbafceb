"""Write a table, given as a header and rows of cells, in each form that people save."""

import csv
import io
import json

import pyarrow
import pyarrow.parquet
import xlsxwriter


def as_csv(rows, *, delimiter=",", encoding="utf-8", line_end="\r\n", quoting=csv.QUOTE_MINIMAL):
    """`line_end` is also the one inside cells, as it is after a trip through Git or an editor."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", quoting=quoting).writerows(rows)
    return text.getvalue().replace("\n", line_end).encode(encoding)


def as_jsonl(rows, *, encoding="utf-8", line_end="\n", ensure_ascii=False):
    lines = (json.dumps(one, ensure_ascii=ensure_ascii) + line_end for one in _objects(rows))
    return "".join(lines).encode(encoding)


def as_json(rows, *, shape="list", encoding="utf-8", indent=None):
    header, *body = rows
    whole = {
        "list": _objects(rows),
        "wrapped": {"version": 2, "rows": _objects(rows)},
        "columns": _columns(rows),
        "pandas": {name: dict(enumerate(cells)) for name, cells in _columns(rows).items()},
        "pandas split": {"columns": header, "data": body},
    }[shape]
    return json.dumps(whole, ensure_ascii=False, indent=indent).encode(encoding)


def as_parquet(rows, **options):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(_columns(rows)), file, **options)
    return file.getvalue()


def as_xlsx(rows, *, edit=None, inline=False, **other_sheets):
    """`edit` is given XlsxWriter's workbook and the table's sheet, which comes last."""
    file = io.BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False}
    options |= {"constant_memory": True} if inline else {"in_memory": True}
    with xlsxwriter.Workbook(file, options) as book:
        for name, records in {**other_sheets, "Table": rows}.items():
            sheet = book.add_worksheet(name)
            for number, record in enumerate(records):
                for column, cell in enumerate(record):
                    is_text = isinstance(cell, str) and cell
                    (sheet.write_string if is_text else sheet.write)(number, column, cell)
        if edit:
            edit(book, sheet)
    return file.getvalue()


def _objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def _columns(rows):
    return {name: list(cells) for name, *cells in zip(*rows, strict=True)}


FORMS = {
    "csv": as_csv,
    "csv from a German Excel": lambda rows: as_csv(rows, delimiter=";", encoding="cp1252"),
    "Excel's Unicode text": lambda rows: as_csv(rows, delimiter="\t", encoding="utf-16"),
    "xlsx": as_xlsx,
    "xlsx with a title and notes": lambda rows: as_xlsx([["Q3"], [], *rows], Notes=[["Read me"]]),
    "json": lambda rows: as_json(rows, shape="wrapped", indent=2),
    "jsonl": as_jsonl,
    "parquet": as_parquet,
}
