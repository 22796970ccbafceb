"""Names and paths that programs put among the work, and the work that only looks like them."""

import openpyxl
import pptx
import pytest
from openpyxl.comments import Comment

from blindgrade.documents.scrubbing.names import is_file_name
from tests.marked_files import MARKER, OfficeZip, marked_docx
from tests.marked_packages import marked_odt, marked_rtf

PATH = f"C:\\Users\\{MARKER}\\a.xlsx"


@pytest.mark.parametrize(
    "line",
    [
        "image.png",
        "Schematic technology-TM.jpg",
        "Screen Shot 2020-01-01 at 10.00.00 AM.png",
        "ChatGPT Image Jan 5, 2025, 10_00_00 AM.png",
        "E:\\Point of View\\f0391100 corrected.jpg",
        "Description: C:\\Users\\me\\a.png",
        "Macintosh HD:Users:me:Desktop:a b.png",
        "/mnt/data/figure",
        "charts/sales.svg",
        "cid:image001.png@01D2",
        "https://example.org/a.jpg?w=2",
    ],
)
def test_a_line_that_is_a_files_name(line):
    assert is_file_name(line)


@pytest.mark.parametrize(
    "line",
    [
        "Revenue by region rose 12% (source: sales.pdf)",
        "Revenue by region. Source: sales.pdf",
        "Revenue by region, taken from Annual Report.pdf",
        "The same chart as in sales.png",
        "logo.png on a blue ground",
        "A terminal that lists /home/me/work",
        "/mnt/data/a.png shows the sales",
        "Ratio 1:2:3 of the mix",
    ],
)
def test_a_line_that_only_mentions_a_file(line):
    assert not is_file_name(line)


@pytest.mark.parametrize(("tip", "kept"), [(PATH, "a.xlsx"), ("Costs and/or a.xlsx",) * 2])
def test_a_tooltip_in_a_document_loses_its_folders(tmp_path, scrubbed, tip, kept):
    source = marked_docx(tmp_path / "work.docx", text="The work", marker=MARKER)
    with OfficeZip(source) as package:
        link = f'<w:p><w:hyperlink w:anchor="top" w:tooltip="{tip}"/></w:p>'
        package.replace("word/document.xml", "<w:body>", f"<w:body>{link}")
    assert f'w:tooltip="{kept}"' in OfficeZip(scrubbed(source)).text("word/document.xml")


def test_a_tooltip_on_a_slide_loses_its_folders(tmp_path, scrubbed):
    deck = pptx.Presentation()
    title = deck.slides.add_slide(deck.slide_layouts[0]).shapes.title
    title.click_action.hyperlink.address = "a.xlsx"
    title.click_action._hlink.set("tooltip", PATH)
    deck.save(tmp_path / "work.pptx")
    copy = OfficeZip(scrubbed(tmp_path / "work.pptx"))
    assert 'tooltip="a.xlsx"' in copy.text("ppt/slides/slide1.xml")


def test_a_sheets_links_and_notes_lose_only_what_a_program_wrote(tmp_path, scrubbed):
    book = openpyxl.Workbook()
    book.active["B1"].hyperlink = "a.xlsx"
    book.active["B1"].hyperlink.tooltip = book.active["B1"].hyperlink.display = PATH
    notes = ["Jo\nLook", "Jo :\nLook", "Jo: look", "Jo", "Jo said so", "Job\nDone"]
    for row, note in enumerate(notes, start=1):
        book.active.cell(row, 1).comment = Comment(note, "Jo")
    book.save(tmp_path / "work.xlsx")
    sheet = openpyxl.load_workbook(scrubbed(tmp_path / "work.xlsx")).active
    assert (sheet["B1"].hyperlink.tooltip, sheet["B1"].hyperlink.display) == ("a.xlsx", "a.xlsx")
    assert [cell.comment.text for cell in sheet["A"]] == [
        *("Author 1\nLook", "Author 1 :\nLook", "Author 1: look", "Author 1"),
        *("Jo said so", "Job\nDone"),
    ]


def test_open_document_files_lose_the_same(tmp_path, scrubbed):
    body = (
        f'<text:p><text:a xlink:href="#top" office:title="{PATH}">Top</text:a>'
        f'<text:user-defined text:name="Prepared By">{MARKER}</text:user-defined>'
        f"<office:annotation><dc:creator>{MARKER}</dc:creator><text:p>{MARKER}</text:p>"
        "<text:p>Look</text:p></office:annotation></text:p>"
    )
    source = marked_odt(tmp_path / "work.odt", text="The work", marker=MARKER, body=body)
    content = OfficeZip(scrubbed(source)).text("content.xml")
    assert 'office:title="a.xlsx">Top</text:a><text:span>Author</text:span>' in content
    assert "<text:p>Author 1</text:p><text:p>Look</text:p>" in content


def test_rich_text_loses_its_copy_of_the_theme(tmp_path, scrubbed):
    body = rf"{{\*\themedata {MARKER.encode().hex()}}}"
    source = marked_rtf(tmp_path / "work.rtf", text="The work", marker=MARKER, body=body)
    assert b"themedata" not in scrubbed(source).read_bytes()
