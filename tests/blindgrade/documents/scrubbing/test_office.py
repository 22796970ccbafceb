"""What Word, Excel and PowerPoint files share."""

import io
import random
import struct
import subprocess
import zipfile
from xml.etree import ElementTree

import docx
import pikepdf
import pytest
from PIL import Image, PngImagePlugin

from blindgrade.documents.formats import identify
from blindgrade.documents.scrubbing import nesting, safe_xml, zips
from blindgrade.documents.scrubbing.record import Entry
from tests.marked_files import (
    MARKER,
    RELATIONSHIPS,
    OfficeZip,
    exif,
    marked_docx,
    marked_jpg,
    marked_pdf,
    marked_png,
)
from tests.real_data import DATA

MAIN = "word/document.xml"


@pytest.fixture
def source(tmp_path):
    return marked_docx(tmp_path / "work.docx", text="The work", marker=MARKER)


def embed(path, name, data, kind="image"):
    with OfficeZip(path) as package:
        package.add(name, data, source=MAIN, kind=kind, content_type="application/octet-stream")


def test_every_zip_entry_looks_alike(source, scrubbed):
    with zipfile.ZipFile(scrubbed(source)) as archive:
        looks = {(e.date_time, e.create_system, e.extra, e.comment) for e in archive.infolist()}
        assert looks == {((1980, 1, 1, 0, 0, 0), 0, b"", b"")}
        assert archive.namelist()[:2] == ["[Content_Types].xml", "_rels/.rels"]
        about = [name for name in archive.namelist() if not name.startswith("word/")][2:]
        assert about == ["docProps/app.xml", "docProps/core.xml"]


def test_prefixes_written_by_elementtree_are_mended(source, scrubbed):
    with OfficeZip(source) as package:
        for name in ("[Content_Types].xml", "_rels/.rels", MAIN):
            package.parts[name] = ElementTree.tostring(ElementTree.fromstring(package.parts[name]))
    copy = scrubbed(source)
    assert [name for name, data in OfficeZip(copy).parts.items() if b"xmlns:ns" in data] == []
    assert "<w:t>The work</w:t>" in OfficeZip(copy).text(MAIN)


def test_a_reference_to_a_missing_part_is_removed(source, scrubbed):
    with OfficeZip(source) as package:
        del package.parts["word/footer1.xml"]
    assert "footerReference" not in OfficeZip(scrubbed(source)).text(MAIN)


@pytest.mark.parametrize(
    ("kind", "target", "expected"),
    [
        ("hyperlink", "https://example.org/a/b?c=d", "https://example.org/a/b?c=d"),
        ("hyperlink", "appendix/Budget.xlsx", "appendix/Budget.xlsx"),
        ("hyperlink", f"file:///C:\\Users\\{MARKER}\\Budget.xlsx", "Budget.xlsx"),
        ("oleObject", f"https://example.org/personal/{MARKER}/Budget.xlsx", "Budget.xlsx"),
        ("image", f"/home/{MARKER}/{MARKER}.png", "linked.png"),
    ],
)
def test_links_lose_the_folders_of_their_author(source, scrubbed, kind, target, expected):
    with OfficeZip(source) as package:
        link = package.relate(MAIN, kind, target, external=True)
    assert docx.Document(scrubbed(source)).part.rels[link].target_ref == expected


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Sales and/or costs, 2019/20", "Sales and/or costs, 2019/20"),
        ("Revenue rose 12% (source: sales.pdf)", "Revenue rose 12% (source: sales.pdf)"),
        (f"{MARKER} (1).JPG", None),
        (f"/tmp/{MARKER}/figure", None),
        ("A dog&#10;&#10;Description automatically generated", "A dog"),
    ],
)
def test_alt_text_keeps_only_what_describes_the_picture(source, scrubbed, written, kept):
    with OfficeZip(source) as package:
        package.replace(MAIN, f"C:\\Users\\{MARKER}\\chart.png", written)
    assert docx.Document(scrubbed(source)).inline_shapes[0]._inline.docPr.get("descr") == kept


def test_a_drawing_loses_its_name_and_its_editors_notes(source, scrubbed):
    embed(
        source,
        f"word/media/{MARKER}.svg",
        f'<!DOCTYPE svg [<!ENTITY red "#f00">]><!-- {MARKER} -->'
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:i="http://www.inkscape.org/namespaces/inkscape"'
        f' i:export-filename="{MARKER}"><metadata>{MARKER}</metadata><path fill="&red;"/></svg>',
    )
    drawing = OfficeZip(scrubbed(source)).text("word/media/image2.svg")
    assert drawing.endswith('<svg xmlns="http://www.w3.org/2000/svg"><path fill="#f00"/></svg>')


def test_a_metafile_loses_its_description(source, scrubbed):
    description = MARKER.encode("utf-16-le")
    header = struct.pack(
        "<II8i4s16xII20x", 1, 88 + len(description), *[0, 0, 9, 9] * 2, b" EMF", len(MARKER), 88
    )
    embed(source, "word/media/a.emf", header + description + b"records")
    copy = OfficeZip(scrubbed(source)).parts["word/media/image2.emf"]
    assert copy == header + bytes(len(description)) + b"records"


@pytest.mark.parametrize("build", [marked_png, marked_jpg, marked_pdf])
def test_what_a_metafile_holds_is_scrubbed_in_its_place(source, scrubbed, build):
    inner = build(io.BytesIO(), text="A chart", marker=MARKER).getvalue()
    header = struct.pack("<II32x4s44x", 1, 88, b" EMF")
    embed(source, "word/media/a.emf", header + inner + b"records")
    copy = OfficeZip(scrubbed(source)).parts["word/media/image2.emf"]
    assert len(copy) == len(header + inner + b"records")
    if build is marked_pdf:
        assert len(pikepdf.open(io.BytesIO(copy[88:-7]), attempt_recovery=False).pages) == 1
    else:
        before, after = (Image.open(io.BytesIO(data)).tobytes() for data in (inner, copy[88:]))
        assert after == before


def test_charts_and_their_axes_are_numbered_from_one(source, scrubbed):
    axes = '<chartSpace><axId val="77"/><axId val="5"/><crossAx val="77"/></chartSpace>'
    with OfficeZip(source) as package:
        package.add("word/charts/chart9.xml", axes, source=MAIN, kind="chart")
    chart = OfficeZip(scrubbed(source)).text("word/charts/chart1.xml")
    assert chart.endswith(axes.replace("77", "1").replace("5", "2"))


def test_a_type_with_no_scrubber_stays_and_is_reported(source, scrubbed):
    embed(source, "word/embeddings/plan.dwg", b"AC1032\0\0", kind="package")
    assert OfficeZip(scrubbed(source)).parts["word/embeddings/package1.dwg"] == b"AC1032\0\0"
    what = "Any metadata, because its type has no scrubber"
    assert scrubbed.record.left == (Entry("plan.dwg", what, ".dwg"),)


def test_large_parts_go_through_files_and_come_out_the_same(source, scrubbed, monkeypatch):
    in_memory = OfficeZip(scrubbed(source)).parts, scrubbed.record
    monkeypatch.setattr(zips, "MAX_BYTES_IN_MEMORY", 100)
    assert (OfficeZip(scrubbed(source)).parts, scrubbed.record) == in_memory


@pytest.mark.parametrize(("extension", "in_memory"), [("mp3", 1 << 20), ("m4a", 100)])
def test_a_recording_loses_its_tags(tmp_path, source, scrubbed, monkeypatch, extension, in_memory):
    monkeypatch.setattr(zips, "MAX_BYTES_IN_MEMORY", in_memory)
    tone = tmp_path / f"tone.{extension}"
    options = f"-v error -f lavfi -i sine=duration=0.2 -metadata artist={MARKER}"
    subprocess.run(["ffmpeg", *options.split(), tone], check=True)
    embed(source, f"word/media/a.{extension}", tone.read_bytes(), kind="media")
    assert OfficeZip(scrubbed(source)).parts[f"word/media/media1.{extension}"]
    assert (f"a.{extension}", MARKER) in {(e.place, e.value) for e in scrubbed.record.removed}


@pytest.mark.real_data
def test_a_legacy_workbook_inside_a_document_loses_its_properties(source, scrubbed):
    legacy = (DATA / "office-files" / "tika_testEXCEL-charts.xls").read_bytes()
    embed(source, "word/embeddings/a.xls", legacy, kind="oleObject")
    copy = OfficeZip(scrubbed(source)).parts["word/embeddings/oleObject1.xls"]
    assert len(copy) == len(legacy)
    assert (b"Microsoft Excel" in legacy, b"Microsoft Excel\0" in copy) == (True, False)


@pytest.mark.parametrize(
    ("main_type", "extension"),
    [
        ("ms-word.document.macroEnabled", ".docm"),
        ("ms-word.template.macroEnabledTemplate", ".dotm"),
        ("openxmlformats-officedocument.wordprocessingml.template", ".dotx"),
    ],
)
def test_templates_and_macro_files_keep_their_kind(source, scrubbed, main_type, extension):
    with OfficeZip(source) as package:
        plain = "openxmlformats-officedocument.wordprocessingml.document.main"
        package.replace("[Content_Types].xml", plain, f"{main_type}.main")
    assert identify(scrubbed(source)).extension == extension


def test_a_strict_file_gets_strict_properties(source, scrubbed):
    strict = "http://purl.oclc.org/ooxml/officeDocument"
    with OfficeZip(source) as package:
        main = "/officeDocument"
        package.replace("_rels/.rels", RELATIONSHIPS + main, f"{strict}/relationships{main}")
    assert f'xmlns="{strict}/extendedProperties"' in OfficeZip(scrubbed(source)).text(
        "docProps/app.xml"
    )


def test_xml_entities_are_refused(tmp_path, source, refusal):
    (tmp_path / "secret").write_text(MARKER)
    with OfficeZip(source) as package:
        entity = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
        package.replace(MAIN, "<w:document", f"{entity}<w:document")
        package.replace(MAIN, "The work", "&e;")
    assert refusal(source) == "The file declares XML entities, which Office files may not do."


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (nesting, "MAX_UNPACKED_BYTES", "The file unpacks to more than 2 MB."),
        (safe_xml, "MAX_MARKUP_BYTES", "The file unpacks to more than 2 MB of XML."),
    ],
)
def test_a_zip_bomb_is_refused(source, refusal, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 2 << 20)
    with OfficeZip(source) as package:
        package.parts[MAIN] += b" " * (3 << 20)
    assert refusal(source) == message


def test_endless_nesting_is_refused(tmp_path, source, refusal):
    for _ in range(nesting.MAX_DEPTH):
        inner = source.read_bytes()
        marked_docx(source, text="Outer", marker=MARKER)
        embed(source, "word/embeddings/inner.docx", inner, kind="package")
    assert refusal(source) == "The file holds files nested more than 8 deep."


def noise(format):
    picture = Image.frombytes("RGB", (64, 64), random.Random(1).randbytes(64 * 64 * 3))
    text = PngImagePlugin.PngInfo()
    text.add_text("Software", MARKER)
    picture.save(stream := io.BytesIO(), format, pnginfo=text, comment=MARKER, exif=exif(MARKER))
    return stream.getvalue()


@pytest.mark.parametrize("format", ["PNG", "JPEG", "GIF", "WEBP"])
@pytest.mark.parametrize("end", [-2, -12, -900, 60])
def test_a_picture_that_is_cut_short_is_scrubbed_and_kept(source, scrubbed, format, end):
    embed(source, "word/media/cut.pic", noise(format)[:end])
    kept = OfficeZip(scrubbed(source)).parts["word/media/image2.pic"]
    cut = Entry("cut.pic", "Loose end of a picture that is cut short", "")
    assert cut in scrubbed.record.removed
    if format == "PNG" and end >= -12 and end < 0:
        pixels = [Image.open(io.BytesIO(data)).tobytes() for data in (kept, noise(format))]
        assert pixels[0] == pixels[1]


def test_a_large_picture_that_is_cut_short_is_kept_too(source, scrubbed, monkeypatch):
    monkeypatch.setattr(zips, "MAX_BYTES_IN_MEMORY", 1000)
    embed(source, "word/media/cut.png", noise("PNG")[:-12])
    assert OfficeZip(scrubbed(source)).parts["word/media/image2.png"].endswith(b"IEND\xaeB`\x82")


def test_a_picture_that_cannot_be_scrubbed_is_named(source, refusal):
    embed(source, "word/media/cut.tiff", noise("TIFF")[:-900])
    inner = source.read_bytes()
    marked_docx(source, text="Outer", marker=MARKER)
    embed(source, "word/embeddings/inner.docx", inner, kind="package")
    assert refusal(source) == (
        "A file inside this one, “inner.docx › cut.tiff”, cannot be scrubbed. "
        "The image is damaged and cannot be read."
    )


def test_a_malformed_part_is_named(source, refusal):
    with OfficeZip(source) as package:
        package.replace(MAIN, "The work", "R&D")
    assert refusal(source) == (
        "The file is damaged: its part “word/document.xml” is not well-formed XML at line 2."
    )


def test_a_theme_loses_its_names_and_nothing_else(source, scrubbed):
    theme = "word/theme/theme1.xml"
    expected = OfficeZip(scrubbed(source)).text(theme)
    with OfficeZip(source) as package:
        package.replace(theme, 'name="Office Theme"', f'name="{MARKER} theme"')
        for scheme in ("clrScheme", "fontScheme", "fmtScheme"):
            package.replace(theme, f'{scheme} name="Office"', f'{scheme} name="{MARKER}"')
        package.replace(
            theme,
            "</a:theme>",
            '<a:extLst><a:ext uri="{05A4C25C-085E-4340-85A3-A5531E510DB2}"><t:themeFamily '
            f'xmlns:t="urn:theme" name="{MARKER}.pptx" id="{{62F939B6}}"/></a:ext></a:extLst>'
            "</a:theme>",
        )
    assert OfficeZip(scrubbed(source)).text(theme) == expected
    assert Entry("", "Origin and ids of a theme", f"{MARKER}.pptx") in scrubbed.record.removed
