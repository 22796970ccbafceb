import openpyxl
import pytest
from reportlab.pdfgen.canvas import Canvas

from blindgrade.documents.scrubbing import ledger
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.record import Entry
from tests import marked_files, marked_packages
from tests.marked_files import MARKER
from tests.real_data import DATA

PEOPLE = "Name of a commenter or editor"


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (
            marked_files.marked_docx,
            {
                "Author": MARKER,
                PEOPLE: f"{MARKER} too",
                "Editing session ids": "",
                "Attached template": f"file:///{MARKER}.dotx",
                "Name printed by a field": MARKER,
                "Sensitivity label": "",
            },
        ),
        (
            marked_files.marked_xlsx,
            {"Saved path": f"C:\\Users\\{MARKER}\\", "Custom property": f"Client: {MARKER}"},
        ),
        (marked_files.marked_pptx, {PEOPLE: MARKER, "Change history": "", "Thumbnail": ""}),
        (
            marked_files.marked_pdf,
            {"Application": MARKER, "XMP metadata": "", "Name of an attachment": f"{MARKER}.png"},
        ),
        (marked_files.marked_png, {"Comment": MARKER, "Content Credentials (C2PA)": ""}),
        (marked_files.marked_jpg, {"Author": MARKER, "Software": MARKER, "XMP metadata": ""}),
        (marked_packages.marked_odt, {"Printer": MARKER, "Digital signature": ""}),
        (marked_packages.marked_rtf, {"Author": MARKER, "Custom property": f"Client: {MARKER}"}),
    ],
)
def test_the_record_says_what_went_and_how_it_read(tmp_path, scrubbed, build, expected):
    scrubbed(build(tmp_path / "work", text="The work", marker=MARKER))
    assert {Entry("", *pair) for pair in expected.items()} <= set(scrubbed.record.removed)
    assert scrubbed.record.left == scrubbed.record.unscrubbed == ()


def test_the_libraries_that_models_use_are_named(tmp_path, scrubbed):
    openpyxl.Workbook().save(tmp_path / "a.xlsx")
    scrubbed(tmp_path / "a.xlsx")
    assert Entry("", "Author", "openpyxl") in scrubbed.record.removed
    assert not {"Saved path", "Thumbnail", PEOPLE} & {e.what for e in scrubbed.record.removed}
    canvas = Canvas(str(tmp_path / "a.pdf"))
    canvas.showPage()
    canvas.save()
    scrubbed(tmp_path / "a.pdf")
    named = {entry.what for entry in scrubbed.record.removed if "ReportLab" in entry.value}
    assert {"Producer", "Comment in the header"} <= named


def test_a_file_cannot_make_its_record_long():
    nesting = Nesting(lambda data, *_: data)
    for number in range(600):
        with nesting.inside(f"{number}.png"):
            nesting.removed("Comment", "\0long\n" * 999)
    for number in range(99):
        nesting.removed("Author", str(number))
    removed = nesting.record().removed
    assert removed[19:21] == (Entry("", "Author", "19"), Entry("", "Author", "and others"))
    assert removed[21] == Entry("0.png", "Comment", ("long " * 40)[:199] + "…")
    assert removed[ledger.MAX_ENTRIES :] == (Entry("", "Further items, not listed", "121"),)


@pytest.mark.real_data
def test_a_path_in_a_macro_project_is_reported_as_left(scrubbed):
    scrubbed(DATA / "office-files" / "poi_mv-calculator-final-2-20-2013.xlsm")
    left = {(entry.place, entry.what) for entry in scrubbed.record.left}
    assert left == {("vbaProject.bin", "Path in a macro project")}
