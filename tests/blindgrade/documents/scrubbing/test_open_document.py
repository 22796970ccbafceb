import zipfile

import pypdfium2
import pytest
from lxml import etree

from blindgrade.documents.formats import identify
from blindgrade.documents.office import convert
from tests.marked_files import MARKER, OfficeZip, marked_pptx
from tests.marked_packages import marked_odt

MANIFEST = "META-INF/manifest.xml"


@pytest.fixture
def source(tmp_path):
    return marked_odt(tmp_path / "work.odt", text="The work", marker=MARKER)


def drawn(path, filter):
    (pdf,) = convert(path, path.with_suffix(".pdf"), filter=filter)
    return pypdfium2.PdfDocument(pdf.read_bytes())[0]


def test_the_work_stays_and_fields_name_nobody(source, scrubbed):
    copy = scrubbed(source)
    page = drawn(copy, "writer_pdf_Export")
    assert page.get_textpage().get_text_bounded().splitlines() == [
        "The work",
        "An inserted line.",
        "By Author in Document: Plan",
    ]
    assert len(list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))) == 1
    content = etree.fromstring(OfficeZip(copy).parts["content.xml"])
    assert [name.text for name in content.iter("{*}creator")] == ["Author 1", "Author 2"]
    assert content.findtext(".//{*}annotation/{*}p") == "Check this."


def test_the_type_comes_first_and_the_manifest_is_true(source, scrubbed):
    copy = scrubbed(source)
    assert copy.read_bytes()[30:77] == b"mimetypeapplication/vnd.oasis.opendocument.text"
    files = ["Pictures/file0001.png", "content.xml", "meta.xml", "settings.xml"]
    assert zipfile.ZipFile(copy).namelist() == ["mimetype", *files, MANIFEST]
    manifest = etree.fromstring(OfficeZip(copy).parts[MANIFEST])
    assert manifest.xpath("*/@*[local-name() = 'full-path']") == ["/", *files]


def test_a_picture_whose_address_is_escaped_is_still_found(tmp_path, scrubbed):
    source = marked_odt(tmp_path / "a.odt", text="", marker=f"{MARKER} 2")
    with OfficeZip(source) as package:
        package.replace("content.xml", f"Pictures/{MARKER} 2", f"Pictures/{MARKER}%202")
    assert 'href="Pictures/file0001.png"' in OfficeZip(scrubbed(source)).text("content.xml")


def test_links_lose_their_folders(tmp_path, scrubbed):
    links = (
        f'<text:a xlink:href="../../../{MARKER}/Budget.ods"/><text:a xlink:href="../annex/B.odt"/>'
        f"<table:table-cell table:formula=\"of:=['file:///home/{MARKER}/Q3.ods'#$Data.A1]\"/>"
        f'<draw:image xlink:href="file:///home/{MARKER}/{MARKER}.png"/>'
    )
    copy = scrubbed(marked_odt(tmp_path / "a.odt", text="", marker=MARKER, body=links))
    content = etree.fromstring(OfficeZip(copy).parts["content.xml"])
    assert content.xpath("//@*[local-name() = 'href' or local-name() = 'formula']")[1:] == [
        "../Budget.ods",
        "../annex/B.odt",
        "of:=['file:///Q3.ods'#$Data.A1]",
        "../linked.png",
    ]


def test_a_deck_with_a_chart_written_by_libreoffice_looks_the_same(tmp_path, scrubbed):
    deck = marked_pptx(tmp_path / "deck.pptx", text="The work", marker=MARKER)
    with OfficeZip(deck) as package:  # a shape's own name is part of the work
        package.replace("ppt/slides/slide1.xml", f'name="{MARKER}"', f'name="{MARKER}.png"')
    (source,) = convert(deck, tmp_path / "deck.odp", filter="impress8")
    before, after = (drawn(path, "impress_pdf_Export") for path in (source, scrubbed(source)))
    assert after.render().to_pil().tobytes() == before.render().to_pil().tobytes()


def test_an_encrypted_file_is_named_as_such(source, refusal):
    with OfficeZip(source) as package:
        package.replace(MANIFEST, '""/>', '""><m:encryption-data/></m:file-entry>')
    assert refusal(source) == "The file is protected by a password. Save a copy without one."


def test_a_package_of_another_kind_is_not_taken_for_an_archive(source):
    with OfficeZip(source) as package:
        package.parts["mimetype"] = b"application/vnd.oasis.opendocument.formula"
    assert identify(source).extension == ".bin"
