import io
import math
import struct

import olefile
import openpyxl
import pikepdf
import pytest

from tests.marked_files import MARKER, OfficeZip, marked_docx, marked_pdf, marked_png, marked_xlsx

SECTOR, END, FREE = 512, 0xFFFFFFFE, 0xFFFFFFFF


def compound_file(name, stream):
    """The smallest OLE file: a table, a directory, and one stream of 4 to 63 kB."""
    count = math.ceil(len(stream) / SECTOR)
    assert 8 <= count <= 126
    header = olefile.MAGIC + struct.pack(
        "<16x5H10x8I", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, END, 0, END, 0
    )
    chain = [0xFFFFFFFD, END, *range(3, count + 2), END]

    def entry(name, kind, child, start, size):
        wide = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBB3I36xIQ", wide, len(wide), kind, 1, FREE, FREE, child, start, size
        )

    directory = entry("Root Entry", 5, 1, END, 0) + entry(name, 2, FREE, 2, len(stream))
    return (
        (header + bytes(4)).ljust(SECTOR, b"\xff")
        + struct.pack(f"<{len(chain)}I", *chain).ljust(SECTOR, b"\xff")
        + directory.ljust(SECTOR, b"\0")
        + stream.ljust(count * SECTOR, b"\0")
    )


@pytest.fixture
def scrubbed_stream(tmp_path, scrubbed):
    def embed_and_scrub(name, stream):
        source = marked_docx(tmp_path / "work.docx", text="The work", marker=MARKER)
        with OfficeZip(source) as package:
            package.add(
                "word/embeddings/a.bin",
                compound_file(name, stream),
                source="word/document.xml",
                kind="oleObject",
                content_type="application/octet-stream",
            )
        copy = OfficeZip(scrubbed(source)).parts["word/embeddings/oleObject1.bin"]
        return olefile.OleFileIO(io.BytesIO(copy)).openstream(name).read()

    return embed_and_scrub


def test_a_packaged_picture_is_scrubbed_and_loses_its_paths(scrubbed_stream):
    picture = marked_png(io.BytesIO(), text="A chart", marker=MARKER).getvalue()
    path = f"C:\\Users\\{MARKER}\\{MARKER}.png\0".encode()
    body = b"\2\0" + path + path + b"\0\0\3\0" + struct.pack("<I", len(path)) + path
    body += struct.pack("<I", len(picture)) + picture
    stream = scrubbed_stream("\1Ole10Native", (struct.pack("<I", len(body)) + body).ljust(5000))
    assert stream[4:].startswith(b"\2\0file.png\0file.png\0\0\0\3\0\x09\0\0\0file.png\0")
    assert stream[45:49] == b"\x89PNG"


def test_a_wrapped_workbook_is_scrubbed_and_still_opens(scrubbed_stream):
    annex = marked_xlsx(io.BytesIO(), text="An annex", marker=MARKER).getvalue()
    workbook = openpyxl.load_workbook(io.BytesIO(scrubbed_stream("Package", annex)))
    assert (workbook.active["A1"].value, workbook.properties.creator) == ("An annex", None)


def test_a_wrapped_pdf_is_scrubbed_and_needs_no_repair(scrubbed_stream):
    annex = marked_pdf(io.BytesIO(), text="An annex", marker=MARKER).getvalue()
    stream = scrubbed_stream("CONTENTS", annex)
    with pikepdf.open(io.BytesIO(stream), attempt_recovery=False) as pdf:
        assert (len(pdf.pages), "/Info" in pdf.trailer) == (1, False)
