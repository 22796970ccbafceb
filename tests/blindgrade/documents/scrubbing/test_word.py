import docx
import pytest
from lxml import etree

from tests.marked_files import MARKER, OfficeZip, marked_docx

MAIN = "word/document.xml"
W15 = "http://schemas.microsoft.com/office/word/2012/wordml"


@pytest.fixture
def source(tmp_path):
    return marked_docx(tmp_path / "work.docx", text="The work", marker=MARKER)


def with_paragraph(source, markup):
    with OfficeZip(source) as package:
        package.replace(MAIN, "<w:body>", f"<w:body><w:p>{markup}</w:p>")
    return source


def first_paragraph(path):
    paragraph = etree.fromstring(OfficeZip(path).parts[MAIN]).find(".//{*}p")
    is_live = bool(list(paragraph.iter("{*}fldChar", "{*}instrText", "{*}dataBinding")))
    return "".join(text.text or "" for text in paragraph.iter("{*}t")), is_live


def test_comments_and_tracked_changes_stay_under_numbered_authors(source, scrubbed):
    copy = scrubbed(source)
    document = docx.Document(copy)
    assert document.paragraphs[0].text == "The work"
    assert [(c.text, c.author, c.initials, c.timestamp) for c in document.comments] == [
        ("Check this.", "Author 2", "A2", None)
    ]
    change = '<w:ins w:id="90" w:author="Author 1"><w:r><w:t>An inserted line.</w:t></w:r></w:ins>'
    assert change in OfficeZip(copy).text(MAIN)


def test_editing_sessions_leave_no_trace(source, scrubbed):
    parts = OfficeZip(scrubbed(source)).parts
    assert [name for name, data in parts.items() if b"rsid" in data or b"docId" in data] == []


def test_a_resolved_comment_is_still_found_by_its_new_id(source, scrubbed):
    with OfficeZip(source) as package:
        w14 = 'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
        package.replace("word/comments.xml", "<w:p>", f'<w:p {w14} w14:paraId="7A7A7A7A">')
        package.add(
            "word/commentsExtended.xml",
            f'<w15:commentsEx xmlns:w15="{W15}"><w15:commentEx w15:paraId="7A7A7A7A" w15:done="1"/>'
            "</w15:commentsEx>",
            source=MAIN,
            kind="http://schemas.microsoft.com/office/2011/relationships/commentsExtended",
        )
    copy = OfficeZip(scrubbed(source))
    assert 'w14:paraId="00000001"' in copy.text("word/comments.xml")
    assert 'w15:paraId="00000001" w15:done="1"' in copy.text("word/commentsExtended.xml")


@pytest.mark.parametrize(
    ("instruction", "cached", "shown", "stays_live"),
    [
        ("LASTSAVEDBY", MARKER, "Author", False),
        ('DOCPROPERTY "Author"', MARKER, "Author", False),
        ('DOCPROPERTY "Last Author" \\* MERGEFORMAT', MARKER, "Author", False),
        ('DOCPROPERTY "Prepared By"', MARKER, "Author", False),
        ("DOCVARIABLE Checked_by", MARKER, "Name", False),
        ("DOCPROPERTY _AuthorEmail", MARKER, "Address", False),
        ('DOCPROPERTY "Authorization code"', "X12", "X12", False),
        ('DOCPROPERTY "Template version"', "3", "3", False),
        ("filename \\p", MARKER, "Document", False),
        ("TITLE", "Annual plan", "Annual plan", False),
        (f'HYPERLINK "C:\\\\Users\\\\{MARKER}\\\\a.docx"', "The annex", "The annex", False),
        ('HYPERLINK "https://example.org/a/b"', "The site", "The site", True),
        ("PAGE", "12", "12", True),
    ],
)
def test_a_field_is_frozen_if_it_depends_on_metadata(
    source, scrubbed, instruction, cached, shown, stays_live
):
    runs = [
        '<w:fldChar w:fldCharType="begin"/>',
        *(f"<w:instrText>{half}</w:instrText>" for half in (instruction[:3], instruction[3:])),
        '<w:fldChar w:fldCharType="separate"/>',
        *(f"<w:t>{half}</w:t>" for half in (cached[:1], cached[1:])),
        '<w:fldChar w:fldCharType="end"/>',
    ]
    with_paragraph(source, "".join(f"<w:r>{run}</w:r>" for run in runs))
    assert first_paragraph(scrubbed(source)) == (shown, stays_live)


@pytest.mark.parametrize(
    ("bound_to", "cached", "shown"),
    [
        ("title", "Plan", "Plan"),
        ("creator", MARKER, "Author"),
        ("Prepared_x0020_By", MARKER, "Author"),
    ],
)
def test_a_cover_page_keeps_its_title_but_not_its_author(source, scrubbed, bound_to, cached, shown):
    with_paragraph(
        source,
        f'<w:sdt><w:sdtPr><w:dataBinding w:xpath="/ns1:coreProperties[1]/ns0:{bound_to}[1]"/>'
        f"</w:sdtPr><w:sdtContent><w:r><w:t>{cached}</w:t></w:r></w:sdtContent></w:sdt>",
    )
    assert first_paragraph(scrubbed(source)) == (shown, False)


def test_a_name_typed_into_the_work_is_not_rewritten(tmp_path, scrubbed):
    source = marked_docx(tmp_path / "signed.docx", text="By Ada Byron", marker="Ada Byron")
    assert docx.Document(scrubbed(source)).paragraphs[0].text == "By Ada Byron"
