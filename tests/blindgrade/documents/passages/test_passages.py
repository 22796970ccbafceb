import io
import json
import zipfile

import docx
import openpyxl
import pikepdf
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.comments import Comment
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from reportlab.pdfgen.canvas import Canvas

from blindgrade.documents import DocumentError, identify
from blindgrade.documents.known_formats import BY_EXTENSION
from blindgrade.documents.passages import read_passages


@pytest.fixture
def read(tmp_path):
    def read(extension, content):
        path = tmp_path / f"file{extension}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return {(one.place, one.text) for one in read_passages(path, identify(path))}

    return read


def saved(document, **options):
    stream = io.BytesIO()
    document.save(stream, **options)
    return stream.getvalue()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


PICTURE = saved(Image.new("RGB", (4, 4)), format="png")


def test_word(read):
    document = docx.Document()
    opening = document.add_paragraph("Sp")
    document.add_comment(opening.add_run("lit"), "Remark")
    document.add_heading("Costs")
    paragraph = document.add_paragraph("Kept")
    paragraph.add_run("Unseen").font.hidden = True
    link = document.part.relate_to(
        "file:///a%20b", docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK, True
    )
    for xml in (
        "<w:del {}><w:r><w:delText>Struck</w:delText></w:r></w:del>",
        f'<w:hyperlink {{}} r:id="{link}"/>',
        "<w:r {}><w:pict><w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent>"
        "</w:pict></w:r>",
    ):
        paragraph._p.append(parse_xml(xml.format(nsdecls("w", "r"))))
    paragraph.add_run().add_picture(io.BytesIO(PICTURE))._inline.docPr.set("descr", "A cat")
    document.add_table(2, 2).cell(1, 1).text = "Cell"
    document.sections[0].header.paragraphs[0].text = "Top"
    document.sections[0].footer.paragraphs[0].text = "Bottom"
    here = "paragraph 1 under “Costs”"
    assert read(".docx", saved(document)) >= {
        ("paragraph 1", "Split"),
        ("heading “Costs”", "Costs"),
        (here, "Kept"),
        (f"{here}, hidden text", "Unseen"),
        (f"{here}, tracked deletion", "Struck"),
        (f"{here}, link", "file:///a b"),
        (f"{here}, text box", "Boxed"),
        (f"{here}, alt text", "A cat"),
        (f"{here}, a picture", None),
        ("table 1 under “Costs”, row 2", "Cell"),
        ("header", "Top"),
        ("footer", "Bottom"),
        ("comment 1", "Remark"),
    }


def test_slides_with_the_workbook_behind_a_chart(read):
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text = "Title"
    first.shapes.title.click_action.target_slide = second
    second.notes_slide.notes_text_frame.text = "Say this"
    data = CategoryChartData()
    data.categories = ["North"]
    data.add_series("Sales", [1])
    second.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data)
    assert read(".pptx", saved(deck)) >= {
        ("slide 1", "Title"),
        ("slide 2, speaker notes", "Say this"),
        ("slide 2, chart", "North"),
        ("slide 2, chart, embedded file › Sheet1!B1", "Sales"),
    }


def test_a_workbook(read):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet["B7"], sheet["C7"], sheet["D7"] = "Words", 12345, '=IF(C7,"Yes")'
    sheet["B7"].comment = Comment("Check", "Someone")
    sheet["B7"].hyperlink = "https://example.org/"
    sheet.oddFooter.left.text, sheet.oddFooter.left.size = "R&&D", 9
    hidden = book.create_sheet("Workings")
    hidden.sheet_state, hidden["A1"] = "hidden", "Draft"
    passages = {(place, text.strip()) for place, text in read(".xlsx", saved(book))}
    assert passages >= {
        ("Sheet!B7", "Words"),
        ("Sheet!B7, note", "Check"),
        ("Sheet!B7, link", "https://example.org/"),
        ("Sheet!D7, formula", '=IF(C7,"Yes")'),
        ("sheet Sheet, footer", "R&D"),
        ("the name of a sheet", "Workings"),
        ("(hidden) Workings!A1", "Draft"),
    }
    assert "Sheet!C7" not in dict(passages)


def test_a_pdf(read):
    stream = io.BytesIO()
    canvas = Canvas(stream)
    canvas.drawString(50, 700, "Printed")
    canvas.bookmarkPage("top")
    canvas.addOutlineEntry("Chapter", "top")
    canvas.showPage()
    canvas.linkURL("https://example.org/", (0, 0, 9, 9))
    canvas.textAnnotation("Sticky")
    canvas.acroForm.textfield(name="field", value="Typed")
    canvas.showPage()
    canvas.save()
    with pikepdf.open(stream) as pdf:
        pdf.attachments["a.txt"] = b"Attached"
        assert read(".pdf", saved(pdf)) >= {
            ("page 1", "Printed"),
            ("page 2, a scan or blank page", None),
            ("page 2, link", "https://example.org/"),
            ("page 2, comment", "Sticky"),
            ("page 2, form value", "Typed"),
            ("bookmark", "Chapter"),
            ("attachment a.txt › line 1", "Attached"),
        }


def test_open_document(read):
    content = """<o:content xmlns:o="o" xmlns:t="t"><t:h>Costs</t:h>
        <t:p>One<t:s/>t<t:span>wo</t:span><o:annotation><t:p>Remark</t:p></o:annotation></t:p>
        <t:table t:name="Data"><t:table-row t:number-rows-repeated="6"/><t:table-row>
        <t:table-cell t:number-columns-repeated="2"/><t:table-cell><t:p>Cell</t:p></t:table-cell>
        </t:table-row></t:table></o:content>"""
    members = {"mimetype": BY_EXTENSION[".odt"].media_type, "content.xml": content}
    assert read(".odt", zipped(members)) >= {
        ("paragraph 1 under “Costs”", "One two"),
        ("paragraph 1 under “Costs”, comment", "Remark"),
        ("Data!C7", "Cell"),
    }


NOTEBOOK = {
    "cells": [
        {
            "cell_type": "code",
            "source": ["a\n", "b"],
            "outputs": [{"data": {"text/html": "<b>Bo</b>ld", "image/png": "AAAA"}}],
        }
    ]
}


@pytest.mark.parametrize(
    ("extension", "content", "expected"),
    [
        (
            ".rtf",
            r"{\rtf1{\fonttbl{\f0 Arial;}}{\header Top\par}Caf\'e9 {\b b}old\par \u8364?5"
            r"{\*\annotation Remark}{\*\other x}{\pict 00}}",
            {
                ("header", "Top"),
                ("paragraph 1", "Café bold"),
                ("paragraph 2", "€5"),
                ("paragraph 2, comment", "Remark"),
                ("paragraph 2, a picture", None),
            },
        ),
        (
            ".html",
            '<p>Sp<b>lit</b>&amp;é</p>\n<p hidden>Unseen<!--Aside--><a href="/to"></a></p>',
            {
                ("line 1", "Split&é"),
                ("line 2", "Unseen"),
                ("line 2, comment", "Aside"),
                ("line 2, link", "/to"),
            },
        ),
        (
            ".svg",
            '<svg xmlns="http://www.w3.org/2000/svg"><text>Sp<tspan>lit</tspan></text></svg>',
            {("line 1", "Split")},
        ),
        (
            ".ipynb",
            json.dumps(NOTEBOOK),
            {
                ("cell 1", "a\nb"),
                ("cell 1, output", "Bold"),
                ("cell 1, output, a picture or recording", None),
            },
        ),
        (
            ".step",
            "ISO-10303-21;\n#1=PRODUCT('Jo''s\n caf\\X2\\00E9\\X0\\','');\n/*Aside*/",
            {("line 2", "Jo's café"), ("line 4", "Aside")},
        ),
        (".txt", "a\r\n\r\né".encode("utf-16"), {("line 1", "a"), ("line 3", "é")}),
        (".png", PICTURE, {("a picture", None)}),
        (".dwg", b"AC1032\0\0\0\1", {("a type of file that has no reader", None)}),
    ],
    ids=lambda value: value if isinstance(value, str) and value[0] == "." else "",
)
def test_other_formats(read, extension, content, expected):
    assert read(extension, content) == expected


def test_an_archive_is_read_to_any_depth_and_past_a_broken_member(read):
    members = {"bad.docx": b"PK\3\4 cut", "in.zip": zipped({"a.md": "Deep"}), "empty": b""}
    passages = read(".zip", zipped(members))
    assert passages >= {
        ("the name of a member", "empty"),
        ("in.zip › the name of a member", "a.md"),
        ("in.zip › a.md › line 1", "Deep"),
    }
    (unread,) = [place for place, text in passages if text is None]
    assert unread.startswith("bad.docx, which could not be read (The file is cut short")


def test_a_damaged_file_names_its_cause(read):
    with pytest.raises(DocumentError, match="damaged, so its words cannot be read"):
        read(".svg", "<svg><text>")


def test_a_pictures_alt_text_in_rich_text_is_read(read):
    picture = r"{\pict{\*\picprop{\sp{\sn wzDescription}{\sv From /mnt/data/a.png}}}\pngblip 8950}"
    texts = {text for _, text in read(".rtf", r"{\rtf1 Sales" + picture + "}")}
    assert texts == {"Sales", "From /mnt/data/a.png", None}
