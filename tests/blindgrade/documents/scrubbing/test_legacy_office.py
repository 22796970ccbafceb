import base64
import re
import shutil
import struct

import docx
import olefile
import openpyxl
import pptx
import pytest

from blindgrade.documents import DocumentError, identify, scrub_file
from blindgrade.documents.office import convert
from blindgrade.documents.scrubbing.record import Entry
from tests import marked_files
from tests.marked_files import MARKER, everything_in
from tests.marked_packages import unzipped, zipped
from tests.office_validity import faults_in

KINDS = {
    "doc": ("MS Word 97", lambda path: docx.Document(path).paragraphs[0].text),
    "xls": ("MS Excel 97", lambda path: openpyxl.load_workbook(path).active["A1"].value),
    "ppt": ("MS PowerPoint 97", lambda path: pptx.Presentation(path).slides[0].shapes[0].text),
}
WORD_2003 = f"""<?xml version="1.0"?><?mso-application progid="Word.Document"?>
<w:wordDocument xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml"
xmlns:o="urn:schemas-microsoft-com:office:office"><o:DocumentProperties><o:Author>{MARKER}
</o:Author></o:DocumentProperties><w:body><w:p><w:r><w:t>The work</w:t></w:r></w:p></w:body>
</w:wordDocument>"""
EXCEL_2003 = f"""<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<DocumentProperties xmlns="urn:schemas-microsoft-com:office:office"><Author>{MARKER}</Author>
</DocumentProperties><Worksheet ss:Name="One"><Table><Row><Cell><Data ss:Type="String">The work\
</Data></Cell></Row></Table></Worksheet></Workbook>"""


@pytest.fixture(scope="module")
def legacy(tmp_path_factory):
    folder, made = tmp_path_factory.mktemp("legacy"), {}
    for kind, (filter, _) in KINDS.items():
        build = getattr(marked_files, f"marked_{kind}x")
        modern = build(folder / f"work.{kind}x", text="The work", marker=MARKER)
        (made[kind],) = convert(modern, folder / f"work.{kind}", filter=filter)
    return made


@pytest.mark.parametrize("kind", KINDS)
def test_a_legacy_file_becomes_a_modern_one_with_the_same_bytes_each_time(tmp_path, legacy, kind):
    copy, again = (scrub_file(legacy[kind], tmp_path, stem=stem, extension="") for stem in "AB")
    assert (copy.path.name, KINDS[kind][1](copy.path)) == (f"A.{kind}x", "The work")
    assert copy.path.read_bytes() == again.path.read_bytes()
    assert MARKER.encode() not in everything_in(copy.path.read_bytes())
    assert faults_in(copy.path) == []
    assert copy.record.removed[:2] == (
        Entry("", f"The .{kind} format and its history", f"converted to .{kind}x"),
        Entry("", "Author", MARKER),
    )
    assert not any("LibreOffice" in entry.value for entry in copy.record.removed)


@pytest.mark.parametrize(("kind", "content"), [("doc", WORD_2003), ("xls", EXCEL_2003)])
def test_the_xml_formats_of_2003_are_converted(tmp_path, kind, content):
    (tmp_path / "work.xml").write_text(content)
    copy = scrub_file(tmp_path / "work.xml", tmp_path, stem="A")
    assert KINDS[kind][1](copy.path) == "The work"
    assert MARKER.encode() not in everything_in(copy.path.read_bytes())


@pytest.mark.parametrize(
    ("kind", "name", "offset", "mark"),
    [
        ("doc", "WordDocument", 10, struct.pack("<H", 0x1300)),
        ("ppt", "Current User", 12, struct.pack("<I", 0xF3D1C4DF)),
        ("xls", "Workbook", 20, struct.pack("<5H", 0x2F, 54, 1, 1, 1) + bytes(48)),
    ],
)
def test_one_with_a_password_is_named_as_such(tmp_path, legacy, kind, name, offset, mark):
    source = shutil.copyfile(legacy[kind], tmp_path / f"locked.{kind}")
    with olefile.OleFileIO(str(source), write_mode=True) as compound:
        stream = compound.openstream(name).read()
        compound.write_stream(name, stream[:offset] + mark + stream[offset + len(mark) :])
    with pytest.raises(DocumentError, match="protected by a password"):
        scrub_file(source, tmp_path, stem="A")


@pytest.mark.parametrize("kind", KINDS)
def test_half_of_one_is_refused_as_cut_short(tmp_path, legacy, kind):
    whole = legacy[kind].read_bytes()
    (tmp_path / "half").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(DocumentError, match="cut short"):
        identify(tmp_path / "half")


def test_a_note_loses_the_signature_of_someone_whom_only_its_record_names(tmp_path, legacy):
    source = shutil.copyfile(legacy["xls"], tmp_path / "work.xls")
    with olefile.OleFileIO(str(source), write_mode=True) as compound:
        stream = compound.openstream("Workbook").read()
        # The record of a note in A1 ends with its author, whom LibreOffice leaves blank.
        stream, count = re.subn(rb"(?s)(\x1c\0.\0\0{4}....\x01\0\0) ", rb"\1Q", stream)
        assert count == 1
        compound.write_stream("Workbook", stream.replace(b"Quillfeather:", b"Q:\nPlease now"))
    copy = scrub_file(source, tmp_path, stem="A")
    note = openpyxl.load_workbook(copy.path).active["A1"].comment.text
    assert re.fullmatch(r"Author \d:\nPlease now\nCheck this.", note)


def test_a_package_written_as_one_xml_file_is_packed_without_loss(tmp_path):
    source = marked_files.marked_docx(tmp_path / "work.docx", text="The work", marker=MARKER)
    types = {str(p.partname): p.content_type for p in docx.Document(source).part.package.parts}
    parts = ""
    for name, data in unzipped(source.read_bytes()).items():
        content = f"<pkg:binaryData>{base64.b64encode(data).decode()}</pkg:binaryData>"
        if name == "word/document.xml":
            content = f"<pkg:xmlData>{data.decode().partition('?>')[2]}</pkg:xmlData>"
        if kind := types.get(f"/{name}", name.endswith(".rels") and "application/xml"):
            parts += f'<pkg:part pkg:name="/{name}" pkg:contentType="{kind}">{content}</pkg:part>'
    namespace = "http://schemas.microsoft.com/office/2006/xmlPackage"
    (tmp_path / "flat").write_text(f'<pkg:package xmlns:pkg="{namespace}">{parts}</pkg:package>')
    copy = scrub_file(tmp_path / "flat", tmp_path, stem="A")
    assert KINDS["doc"][1](copy.path) == "The work"
    assert (faults_in(copy.path), len(docx.Document(copy.path).inline_shapes)) == ([], 1)
    assert MARKER.encode() not in everything_in(copy.path.read_bytes())


def test_one_inside_a_zip_keeps_its_format_and_waits_for_a_decision(tmp_path, legacy):
    (tmp_path / "work.zip").write_bytes(zipped({"old.doc": legacy["doc"].read_bytes()}))
    copy = scrub_file(tmp_path / "work.zip", tmp_path, stem="A")
    assert copy.record.unscrubbed == ("old.doc",)
    (tmp_path / "old.doc").write_bytes(unzipped(copy.path.read_bytes())["old.doc"])
    with olefile.OleFileIO(str(tmp_path / "old.doc")) as compound:
        assert compound.get_metadata().author is None
        assert f"{MARKER} too".encode("utf-16-le") not in compound.openstream("1Table").read()
    opened = scrub_file(tmp_path / "old.doc", tmp_path, stem="B")
    assert KINDS["doc"][1](opened.path) == "The work"
