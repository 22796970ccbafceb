import io

import pytest
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from grading.autograder.allowances import showing_of
from grading.autograder.case import Case, Exhibit, Figure
from grading.autograder.pictures import picture_of
from grading.autograder.reading import read_preview, workbooks
from tests.previewing import made, png, source_of, zip_of
from tests.workbooks import preview_of, workbook_of

STEP = "ISO-10303-21;\nHEADER;\nENDSEC;\nDATA;\nENDSEC;\nEND-ISO-10303-21;\n"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"/>'


def read(tmp_path, extension, content, **fields):
    return read_preview(source_of(made(tmp_path, extension, content), **fields))


def pdf(*cells):
    canvas = Canvas(drawn := io.BytesIO(), pagesize=(400, 200))
    for x, y, text in cells:
        canvas.drawString(x, y, text)
    canvas.showPage()
    canvas.save()
    return drawn.getvalue()


def test_a_workbook_gives_values_formulas_and_what_is_hidden(tmp_path):
    book = workbook_of(A1="Rent", B1=1234.5, A2="=B1*12")
    book.active["B1"].number_format = "$#,##0.00"
    book.active.row_dimensions[2].hidden = True
    book.active.add_data_validation(DataValidation("list", formula1='"Paid,Due"', sqref="C1:C9"))
    book.create_sheet("Notes").sheet_state = "hidden"

    reading = read_preview(source_of(preview_of(book, tmp_path)))

    assert [section.text for section in reading.sections] == [
        "[sheet Sheet]\n[drop-down list at C1:C9] Paid, Due\nA1: Rent | B1: $1,234.50",
        "[rows of sheet Sheet that are hidden or filtered out]\nA2: [not calculated here] {=B1*12}",
        "[sheet Notes, hidden]",
    ]


def test_a_sheets_formatting_is_summed_up_and_a_tables_is_not(tmp_path):
    book = workbook_of(A1="Rota", A2="Ann", B2="Off", A3="Bo", B3="On")
    sheet = book.active
    sheet.freeze_panes = "A2"
    sheet.merge_cells("A1:B1")
    for name in ("A1", "A2", "B2"):
        sheet[name].font = Font(bold=True)
    for name in ("C2", "C3", "E3"):
        sheet[name].fill = PatternFill("solid", fgColor="FF0000")

    [_, looks] = read_preview(source_of(preview_of(book, tmp_path))).sections

    assert looks.text.splitlines() == [
        "[formatting of sheet Sheet]",
        "frozen rows: 1",
        "merged: A1:B1",
        "bold: A1:B2",
        "fill #ff0000: C2:C3, E3",
    ]
    assert len(read(tmp_path, ".csv", "a,b\n1,2\n").sections) == 1


def test_the_rows_that_a_filter_shows_outlast_the_many_that_it_hides(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MOST_CHARACTERS", 1_000)
    book = workbook_of(**{f"A{row}": f"item {row}" for row in range(1, 3_001)})
    for row in range(1, 3_001):
        book.active.row_dimensions[row].hidden = row % 100 != 0
    exhibit = Exhibit(1, "-1.xlsx", read_preview(source_of(preview_of(book, tmp_path))))

    [[shown], _] = showing_of(Case("", ((exhibit,), ())), 4_000, sees_images=False).candidates

    assert all(f"A{row}: item {row}\n" in shown.text for row in range(100, 3_001, 100))
    assert shown.full_characters == pytest.approx(48_000, rel=0.25)


def test_a_huge_table_keeps_its_last_rows_and_owns_up_to_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MOST_CHARACTERS", 100)
    table = "".join(f"row,{number}\n" for number in range(1, 20_001))

    [section] = read(tmp_path, ".csv", table).sections

    assert section.text.endswith("A20000: row | B20000: 20000")
    assert "[Rows are left out here.]" in section.text
    assert len(section.text) + section.unread == pytest.approx(530_000, rel=0.25)


@pytest.mark.parametrize(
    ("extension", "content", "text"),
    [
        (
            ".md",
            "# Plan\n\n3. One\n\n   - a *b*\n4. [Two](https://example.org/)\n\n|x|y|\n|-|-|\n||2|",
            "# Plan\n3. One\n  - a b\n4. Two <https://example.org/>\n| x | y\n|  | 2",
        ),
        (".py", "if a < b:\n\n    print('&')\n", "if a < b:\n\n    print('&')"),
        (".txt", "a  <b>\nc", "a  <b>\nc"),
        (".html", "<p>Hi</p><script>go()</script>", "[its source]\n<p>Hi</p><script>go()</script>"),
    ],
)
def test_text_keeps_its_structure(tmp_path, extension, content, text):
    assert [section.text for section in read(tmp_path, extension, content).sections] == [text]


def test_pages_keep_a_tables_rows_and_a_scan_needs_sight(tmp_path):
    typed = read(tmp_path, ".pdf", pdf((20, 150, "Dose"), (200, 150, "5 mg"), (20, 100, "Daily")))

    assert typed.sections[0].text == "[page 1 of 1]\nDose | 5 mg\nDaily"
    assert ([one.caption for one in typed.figures], typed.needs_sight) == (["page 1"], False)
    assert read(tmp_path, ".pdf", pdf()).needs_sight


def test_a_zip_gives_its_files_and_is_no_more_perceivable_than_they_are(tmp_path):
    code = {"app/main.py": "go()", "logo.png": png(), "icon.svg": SVG, "font.ttf": b"\0\1"}

    project = read(tmp_path, ".zip", zip_of(code), download_url="/download/")
    nested = read(tmp_path, ".zip", zip_of({"in.zip": zip_of({"part.step": STEP})}))

    assert "[in the zip: app/main.py]\ngo()" in [section.text for section in project.sections]
    assert [one.caption for one in project.figures] == ["logo.png, picture 1"]
    assert (project.unperceived, nested.unperceived) == ("", "a 3D CAD model")


def test_a_file_with_no_preview_counts_only_if_a_grader_could_download_it(tmp_path):
    plans = zip_of({"plan.dwg": b"AC1032\0\0"})

    assert read(tmp_path, ".zip", plans).unperceived == ""
    assert "CAD drawing" in read(tmp_path, ".zip", plans, download_url="/download/").unperceived


def test_a_picture_is_sent_small_and_on_a_ground():
    Image.new("RGBA", (2800, 20), (0, 0, 0, 0)).save(stored := io.BytesIO(), "WEBP")

    sent = Image.open(io.BytesIO(picture_of(Figure("logo", stored.getvalue)).content))

    assert (sent.format, sent.size, sent.getpixel((0, 0))) == ("JPEG", (1400, 10), (255, 255, 255))
