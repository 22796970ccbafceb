import json

import docx
import openpyxl
import pikepdf
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from blindgrade.documents import DocumentError, ScrubbedFile, identify, preview_file, scrub_file
from tests.real_data import DATA

LETTER = {"width": 1600, "height": 2071}


def prepare(source, folder):
    return preview_file(scrub_file(source, folder, stem="file"), folder / "preview")


def blank_pdf(path, *sizes):
    with pikepdf.new() as pdf:
        for size in sizes:
            pdf.add_blank_page(page_size=size)
        pdf.save(path)
    return path


def colors(preview):
    return {color for _, color in Image.open(preview.parts[0].path).getcolors(1 << 22)}


def lines(preview):
    return json.loads(preview.parts[preview.layout["text"]].path.read_bytes())[0]


def test_a_file_is_named_for_what_it_is_and_only_its_parts_are_written(tmp_path):
    source = blank_pdf(tmp_path / "Final report.docx", (612, 792), (612, 792))
    out = tmp_path / "out"
    preview = prepare(source, out)
    assert preview.kind == "pages"
    assert preview.layout == {
        "unit": "page",
        "pages": [{"part": n, **LETTER} for n in (0, 1)],
        "text": 2,
    }
    assert [part.path for part in preview.parts] == sorted(out.glob("preview/*"))
    written = sorted(path.name for path in out.rglob("*"))
    assert written == ["file.pdf", "page-1.webp", "page-2.webp", "preview", "text.json"]


def test_huge_pages_are_bounded(tmp_path):
    preview = prepare(blank_pdf(tmp_path / "a.pdf", (14400, 14400), (10, 14400)), tmp_path)
    assert [Image.open(part.path).size for part in preview.parts[:2]] == [(4000, 4000), (12, 16000)]


def test_too_many_pages_are_refused(tmp_path):
    with pytest.raises(DocumentError, match="has 2,001 pages, and a preview holds at most 2,000"):
        prepare(blank_pdf(tmp_path / "a.pdf", *[(72, 72)] * 2001), tmp_path)
    assert list((tmp_path / "preview").iterdir()) == []


def test_a_filled_form_is_drawn(tmp_path):
    def form(value):
        canvas = Canvas(str(tmp_path / "a.pdf"))
        canvas.acroForm.textfield(name="patient", value=value, x=72, y=700)
        canvas.showPage()
        canvas.save()
        return prepare(tmp_path / "a.pdf", tmp_path).parts[0].path.read_bytes()

    assert form("") != form("Ada")
    assert [line[0] for line in lines(prepare(tmp_path / "a.pdf", tmp_path))] == ["Ada"]


def test_word_comments_come_with_their_page_and_without_their_authors(tmp_path):
    document = docx.Document()
    for author, remark in (("Ada Marker", "Too long"), ("Bob Marker", "Agreed")):
        document.add_comment(document.add_paragraph("Clause").runs, text=remark, author=author)
        document.add_page_break()
    document.save(tmp_path / "a.docx")
    pages = prepare(tmp_path / "a.docx", tmp_path).layout["pages"]
    assert [[(c["author"], c["text"]) for c in page.get("comments", [])] for page in pages] == [
        [("Author 1", "Too long")],
        [("Author 2", "Agreed")],
    ]


def test_tracked_changes_are_drawn_in_blue_and_red(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph()._p
    for change, text in (("ins", "t"), ("del", "delText")):
        run = f'<w:r><w:rPr><w:sz w:val="60"/></w:rPr><w:{text}>Term</w:{text}></w:r>'
        paragraph.append(parse_xml(f'<w:{change} {nsdecls("w")} w:author="A">{run}</w:{change}>'))
    document.save(tmp_path / "a.docx")
    assert {(0x1A, 0x4F, 0xC4), (0xC4, 0x23, 0x1A)} <= colors(
        prepare(tmp_path / "a.docx", tmp_path)
    )


def test_slides_keep_their_notes_and_hidden_ones_are_marked(tmp_path):
    deck = pptx.Presentation()
    _, hidden, last = (deck.slides.add_slide(deck.slide_layouts[6]) for _ in range(3))
    hidden._element.set("show", "0")
    last.notes_slide.notes_text_frame.text = "Pause here.\nThen ask."
    deck.save(tmp_path / "a.pptx")
    size = {"width": 1600, "height": 1200}
    assert prepare(tmp_path / "a.pptx", tmp_path).layout == {
        "unit": "slide",
        "text": 3,
        "pages": [
            {"part": 0, **size},
            {"part": 1, **size, "hidden": True},
            {"part": 2, **size, "notes": "Pause here.\nThen ask."},
        ],
    }


def test_a_parsers_own_error_becomes_a_refusal(tmp_path):
    path = tmp_path / "file.pptx"
    pptx.Presentation().save(path)
    scrubbed = ScrubbedFile(path, identify(path))
    path.write_bytes(b"nonsense")
    with pytest.raises(DocumentError, match=r"could not be previewed: it seems to be damaged"):
        preview_file(scrubbed, tmp_path)


@pytest.mark.real_data
def test_a_preview_does_not_depend_on_the_files_before_it(tmp_path):
    names = ["poi_delins.docx", "tika_testWORD_charts.docx", "poi_with_japanese.pptx"]

    def pages(name):
        preview = prepare(DATA / "office-files" / name, tmp_path)
        return [part.path.read_bytes() for part in preview.parts]

    assert {name: pages(name) for name in names} == {name: pages(name) for name in names[::-1]}


def test_a_workbook_gets_its_missing_values_and_a_grid(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "=6*7"
    book.save(tmp_path / "a.xlsx")
    assert prepare(tmp_path / "a.xlsx", tmp_path).kind == "workbook"
    assert openpyxl.load_workbook(tmp_path / "file.xlsx", data_only=True).active["A1"].value == 42


@pytest.mark.parametrize(
    ("rotation", "corner", "turns"),
    [(0, (200, 400), 0), (90, (1200, 200), 1), (180, (1400, 1200), 2)],
)
def test_words_are_placed_where_they_are_drawn(tmp_path, rotation, corner, turns):
    canvas = Canvas(str(tmp_path / "a.pdf"), pagesize=(400, 400))
    canvas.setPageRotation(rotation)
    for x, y, words in ((50, 300, "Net sales"), (250, 300, "1,200"), (50, 900, "Off the page")):
        canvas.drawString(x, y, words)
    canvas.save()
    found = lines(prepare(tmp_path / "a.pdf", tmp_path))
    assert sorted(line[0] for line in found) == ["1,200", "Net sales"]
    _, left, top, width, height, turned = next(line for line in found if line[0] == "Net sales")
    assert turned == turns
    assert left - 1 <= corner[0] <= left + width + 1
    assert top - 1 <= corner[1] <= top + height + 1


@pytest.mark.parametrize(
    "words",
    [
        "季度销售报告",
        "שלום עולם",
        "مرحبا بالعالم",
        "The report opens with مرحبا بالعالم",
        "✅",
        "🚀",
    ],
)
def test_other_scripts_and_emoji_are_drawn_and_can_be_found(tmp_path, words):
    document = docx.Document()
    document.add_paragraph(words)
    document.save(tmp_path / "a.docx")
    preview = prepare(tmp_path / "a.docx", tmp_path)
    assert [line[0] for line in lines(preview)] == [words]
    assert len(colors(preview)) > 1


def test_an_oversized_file_is_refused_before_it_is_copied(tmp_path):
    with (tmp_path / "film.mp4").open("wb") as sparse:
        sparse.truncate(5 << 30)
    with pytest.raises(DocumentError, match=r"too large: 5\.0 GiB, and the limit is 4 GiB"):
        scrub_file(tmp_path / "film.mp4", tmp_path / "out", stem="1")
    assert not (tmp_path / "out").exists()


@pytest.mark.real_data
def test_a_notes_pages_footer_is_not_a_speaker_note(tmp_path):
    preview = prepare(DATA / "office-files/tika_testPPT_various.ppt", tmp_path)
    assert "notes" not in preview.layout["pages"][0]


def test_equations_are_drawn(tmp_path):
    document = docx.Document()
    equation = f"<m:oMath {nsdecls('m')}><m:r><m:t>42</m:t></m:r></m:oMath>"
    document.add_paragraph()._p.append(parse_xml(equation))
    document.save(tmp_path / "a.docx")
    assert [line[0] for line in lines(prepare(tmp_path / "a.docx", tmp_path))] == ["42"]


def test_a_pdfs_attachments_are_mentioned(tmp_path):
    with pikepdf.open(blank_pdf(tmp_path / "blank.pdf", (72, 72))) as pdf:
        pdf.attachments["data.csv"] = b"a,b"
        pdf.save(tmp_path / "a.pdf")
    assert prepare(tmp_path / "a.pdf", tmp_path).layout["not_shown"] == ["attachments"]


@pytest.mark.real_data
def test_a_decks_sound_is_mentioned(tmp_path):
    preview = prepare(DATA / "office-files/poi_EmbeddedAudio.pptx", tmp_path)
    assert preview.layout["not_shown"] == ["recordings"]


@pytest.mark.parametrize(("colour", "is_pale"), [("white", True), ("navy", False)])
def test_a_pale_logo_is_marked_for_a_darker_ground(tmp_path, colour, is_pale):
    logo = Image.new("RGBA", (40, 40))
    logo.paste(colour, (10, 10, 30, 30))
    logo.save(tmp_path / "a.png")
    assert ("pale" in prepare(tmp_path / "a.png", tmp_path).layout["pages"][0]) == is_pale
