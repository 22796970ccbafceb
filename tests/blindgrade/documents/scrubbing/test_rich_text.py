import io
import re
import struct

import pypdfium2
import pytest

from blindgrade.documents.office import convert
from blindgrade.documents.scrubbing.record import Entry
from tests.marked_files import MARKER, marked_png
from tests.marked_packages import marked_rtf


@pytest.fixture
def scrubbed_body(tmp_path, scrubbed):
    def scrub(body):
        (tmp_path / "work.rtf").write_bytes(rb"{\rtf1\ansi\ansicpg1251 " + body + b"}")
        return scrubbed(tmp_path / "work.rtf").read_bytes()[24:-1]

    return scrub


def picture():
    return marked_png(io.BytesIO(), text="A chart", marker=MARKER).getvalue()


def last_digits(rtf):
    return bytes.fromhex(re.findall(rb"[0-9a-f\n]{64,}", rtf)[-1].decode())


def test_the_work_stays_and_people_are_numbered(tmp_path, scrubbed):
    copy = scrubbed(marked_rtf(tmp_path / "work.rtf", text="The work", marker=MARKER))
    (pdf,) = convert(copy, tmp_path / "copy.pdf", filter="writer_pdf_Export")
    page = pypdfium2.PdfDocument(pdf.read_bytes())[0]
    lines = page.get_textpage().get_text_bounded().splitlines()
    assert lines == ["The work", "An inserted line.", "By Author"]
    assert len(list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))) == 1
    for kept in (r"{\*\revtbl{Unknown;}{Author 1;}}", r"\atnauthor Author 2}", "Check this."):
        assert kept in copy.read_text()
    assert MARKER.encode() not in last_digits(copy.read_bytes())


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (rb"\b\insrsid1 bold", rb"\b bold"),
        (rb"\fs20\insrsid1 2024", rb"\fs20 2024"),
        (rb"\b{\*\generator X;} indented", rb"\b  indented"),
        (rb"\{\\info\} \'e9\u233?", rb"\{\\info\} \'e9\u233?"),
        (rb"{\field{\*\fldinst PAGE}{\fldrslt 3}}", rb"{\field{\*\fldinst PAGE}{\fldrslt 3}}"),
        (rb"{\field{\*\fldinst{ TITLE }}{\fldrslt{\i Plan}}}", rb"{{\i Plan}}"),
        (rb"{\field{\*\fldinst FILE{NAME \\p}}{\fldrslt C:\\\u233?{a}}}", rb"{Document{}}"),
    ],
)
def test_text_reads_as_it_did(scrubbed_body, written, kept):
    assert scrubbed_body(written) == kept


def test_the_record_reads_names_in_the_files_code_page(scrubbed_body, scrubbed):
    scrubbed_body(rb"{\info{\author \'c8\'e2\'e0\'ed}{\upr{\title ?}{\*\ud{\title \u945?}}}}")
    assert {Entry("", "Author", "Иван"), Entry("", "Title", "α")} < set(scrubbed.record.removed)


def test_a_picture_in_raw_bytes_is_scrubbed(scrubbed_body):
    data = picture() + b"}{\\"
    kept = last_digits(scrubbed_body(rb"{\pict\pngblip\bin%d %b}" % (len(data), data)))
    assert (kept[:4], kept[-8:-4], MARKER.encode() in kept) == (b"\x89PNG", b"IEND", False)


def test_a_packaged_object_is_scrubbed_and_loses_its_paths(scrubbed_body):
    def sized(data):
        return struct.pack("<I", len(data)) + data

    path = f"C:\\Users\\{MARKER}\\a.png\0".encode()
    native = b"\2\0" + path + path + b"\0\0\3\0" + sized(path) + sized(picture())
    start = struct.pack("<II", 0x501, 2) + sized(b"Package\0") + sized(b"") * 2
    digits = (start + sized(native) + b"end").hex().encode()
    kept = last_digits(scrubbed_body(rb"{\object{\*\objdata %b}}" % digits))
    assert kept == start + sized(kept[len(start) + 4 : -3]) + b"end"
    assert (b"\x89PNG" in kept, MARKER.encode() in kept) == (True, False)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(r"{\rtf1 {\b Hel", "cut short"), (r"{\rtf1 One}\par Two}", "braces do not match")],
)
def test_a_file_that_would_lose_text_is_refused(tmp_path, refusal, content, cause):
    (tmp_path / "work.rtf").write_text(content)
    assert cause in refusal(tmp_path / "work.rtf")
