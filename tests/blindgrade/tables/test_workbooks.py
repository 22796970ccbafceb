import datetime
import io
import zipfile

import openpyxl
import pytest

from blindgrade.errors import Refusal
from blindgrade.tables import UnclearTable, read_table
from blindgrade.tables.cells import as_number, as_text
from tests.table_forms import as_xlsx

HEADER = ["task_id", "prompt"]
TABLE = [HEADER, ["a", "Go"], ["b", "Stop"]]


def read(content, **options):
    return read_table(io.BytesIO(content), columns=[*HEADER, "hours"], keep_unknown=True, **options)


def texts(table):
    return [[as_text(cell) for cell in row.cells.values()] for row in table.rows]


def with_id(value, number_format="General"):
    def edit(book, sheet):
        sheet.write("A2", value, book.add_format({"num_format": number_format}))

    return read(as_xlsx(TABLE[:2], edit=edit))


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (12, "General", "12"),
        (12, "#,##0.00", "12"),
        (7, "000", "007"),
        (7, '"T-"000', "T-007"),
        (7, r"\T\-00", "T-07"),
        (1.1, "0.00", "1.10"),
        (0.1 + 0.2, "General", "0.3"),
        (123456789012345, "0", "123456789012345"),
        ("1e5", "@", "1e5"),
        (True, "General", "TRUE"),
    ],
)
def test_an_id_is_read_as_its_owner_typed_it(value, number_format, text):
    table = with_id(value, number_format)
    assert (texts(table), table.warnings) == ([[text, "Go"]], [])


@pytest.mark.parametrize(
    ("value", "number_format", "text", "doubt"),
    [
        (datetime.date(2024, 3, 1), "d-mmm", "2024-03-01", "a date or a time"),
        (datetime.time(1, 30), "h:mm", "01:30:00", "a date or a time"),
        (datetime.timedelta(hours=30), "[h]:mm", "30:00:00", "a date or a time"),
        (1e5, "0.00E+00", "100000", "a number with an exponent"),
        (1.23456789012345e18, "0", "1234567890123450000", "a number with an exponent or over 15"),
    ],
)
def test_what_excel_may_have_changed_comes_with_a_warning(value, number_format, text, doubt):
    table = with_id(value, number_format)
    assert texts(table) == [[text, "Go"]]
    assert table.warnings[0].startswith(f"Row 2, column task_id: It is {doubt}")


def test_hours_that_became_a_date_are_never_read_as_its_serial_number():
    book = openpyxl.Workbook()
    book.epoch = openpyxl.utils.datetime.MAC_EPOCH
    book.active.append([*HEADER, "hours"])
    book.active.append(["a", "Go", datetime.date(2024, 5, 7)])
    book.save(file := io.BytesIO())
    with pytest.raises(Refusal, match="“2024-05-07” is not a number"):
        as_number(read(file.getvalue()).rows[0].cells["hours"])


def test_a_formula_is_read_by_its_result():
    def edit(book, sheet):
        sheet.write_formula("B2", '="G"&"o"', value="Go")
        sheet.write_formula("B3", "=VLOOKUP(1,D:E,2)", value="#N/A")

    assert texts(read(as_xlsx(TABLE, edit=edit))) == [["a", "Go"], ["b"]]


def test_a_formula_with_an_error_or_no_result_is_refused():
    def edit(book, sheet):
        sheet.write_formula("A2", "=ROW()")
        sheet.write_formula("B3", "=1/0", value="#DIV/0!")

    with pytest.raises(Refusal) as refusal:
        read(as_xlsx(TABLE, edit=edit))
    assert str(refusal.value).splitlines()[:2] == [
        "Row 2, column task_id: The file holds no result for the formula “=ROW()”.",
        "Row 3, column prompt: It holds the error #DIV/0!. Mend its formula.",
    ]


def test_such_a_formula_in_another_column_is_kept_with_a_warning():
    book = openpyxl.Workbook()
    book.active.append([*HEADER, "Length"])
    book.active.append(["a", "Go", "=LEN(B2)"])
    book.save(file := io.BytesIO())
    table = read(file.getvalue())
    assert table.rows[0].unknown == {"Length": "=LEN(B2)"}
    assert "an error or no result (C2)" in table.warnings[0]


def test_a_cell_merged_down_belongs_to_each_row_and_a_merged_title_to_none():
    def edit(book, sheet):
        sheet.merge_range("A1:B1", "Our tasks")
        sheet.merge_range("B3:B4", "Go")

    table = read(as_xlsx([[], HEADER, ["a"], ["b"]], edit=edit))
    assert (texts(table), table.warnings) == ([["a", "Go"], ["b", "Go"]], [])


@pytest.mark.parametrize(("group", "first"), [("Hours", "least"), ("Expert", "Hours")])
def test_a_header_of_two_rows_is_not_taken_for_a_task(group, first):
    def edit(book, sheet):
        sheet.merge_range("A1:A2", "task_id")
        sheet.merge_range("B1:B2", "prompt")
        sheet.merge_range("C1:D1", group)

    table = read(as_xlsx([[], ["", "", first, "most"], ["a", "Go", 1, 2]], edit=edit))
    assert [heading.text for heading in table.headings] == [*HEADER, first, "most"]
    assert ([row.place for row in table.rows], table.warnings) == (["row 3"], [])


def test_two_sheets_that_could_be_the_table_need_a_choice():
    content = as_xlsx(TABLE, Old=[HEADER, ["z", "Wait"]])
    with pytest.raises(UnclearTable, match="could be the table: “Old” and “Table”") as refusal:
        read(content)
    assert refusal.value.sheets == ["Old", "Table"]
    assert texts(read(content, sheet="old")) == [["z", "Wait"]]
    with pytest.raises(UnclearTable, match="There is no sheet “New”"):
        read(content, sheet="New")


def test_what_is_hidden_is_mentioned():
    def edit(book, sheet):
        sheet.activate()
        book.get_worksheet_by_name("Old").hide()
        sheet.set_row(2, options={"hidden": True})

    table = read(as_xlsx(TABLE, edit=edit, Old=[HEADER, ["z", "Wait"]]))
    assert texts(table) == TABLE[1:]
    assert table.warnings[0] == "The sheet “Table” was read, and not “Old”."
    assert table.warnings[1].startswith("Hidden or filtered rows were read like the others (3).")


def test_a_cell_that_excel_cut_off_comes_with_a_warning():
    (warning,) = read(as_xlsx([HEADER, ["a", "x" * 40_000]])).warnings
    assert warning.startswith("Row 2, column prompt: It has 32,767 characters")


def test_a_cell_of_a_megabyte_is_read_from_a_program_that_allows_one():
    file, prompt = io.BytesIO(), "word " * 210_000 + "end"
    with zipfile.ZipFile(io.BytesIO(as_xlsx(TABLE))) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b">Stop<", f">{prompt}<".encode()))
    assert texts(read(file.getvalue())) == [["a", "Go"], ["b", prompt]]


def test_a_sheet_over_the_limit_is_refused_and_never_cut(monkeypatch):
    monkeypatch.setattr("blindgrade.tables.workbooks.MOST_ROWS", 5)
    with pytest.raises(Refusal, match="Split it into several"):
        read(as_xlsx([HEADER, *([str(number), "Go"] for number in range(200))]))
