import io

import openpyxl
import pptx
import pytest

from tests.marked_files import MARKER, OfficeZip, marked_pptx

MICROSOFT = "http://schemas.microsoft.com/office/2018/10/relationships"


@pytest.fixture
def source(tmp_path):
    return marked_pptx(tmp_path / "work.pptx", text="The work", marker=MARKER)


def test_slides_notes_and_a_charts_workbook_stay(source, scrubbed):
    slide = pptx.Presentation(scrubbed(source)).slides[0]
    title, picture, frame = slide.shapes
    assert (title.text, picture.name, picture.image.size) == ("The work", "Picture 3", (240, 120))
    assert slide.notes_slide.notes_text_frame.text == "Speak slowly."
    assert frame.chart.series[0].values == (3, 4)
    workbook = io.BytesIO(frame.chart.part.chart_workbook.xlsx_part.blob)
    assert openpyxl.load_workbook(workbook).active["A1"].value == "Sales"


def test_a_comment_keeps_its_text_and_loses_its_author_and_time(source, scrubbed):
    copy = OfficeZip(scrubbed(source))
    assert 'id="1" name="Author 1" initials="A1"' in copy.text("ppt/commentAuthors.xml")
    comment = '<p:cm authorId="1" idx="1"><p:pos x="10" y="10"/><p:text>Check this.</p:text>'
    assert comment in copy.text("ppt/comments/comment1.xml")


def test_a_modern_comment_still_finds_its_author(source, scrubbed):
    old, new = "{ABCDEF01-AAAA-AAAA-AAAA-AAAAAAAAAAAA}", "{00000000-0000-4000-8000-000000000001}"
    with OfficeZip(source) as package:
        package.add(
            "ppt/authors.xml",
            f'<author id="{old}" name="{MARKER}" userId="S::{MARKER}" providerId="AD"/>',
            source="ppt/presentation.xml",
            kind=f"{MICROSOFT}/authors",
        )
        package.add(
            "ppt/comments/modern.xml",
            f'<cm authorId="{old}" created="2024-05-06T07:08:09"/>',
            source="ppt/slides/slide1.xml",
            kind=f"{MICROSOFT}/comments",
        )
    copy = OfficeZip(scrubbed(source))
    assert f'id="{new}" name="Author 1" userId="Author 1"' in copy.text("ppt/authors.xml")
    assert f'authorId="{new}" created="2000-01-01T00:00:00Z"' in copy.text(
        "ppt/comments/modern.xml"
    )
