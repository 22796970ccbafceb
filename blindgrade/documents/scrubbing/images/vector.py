"""The metafiles inside documents: EMF, WMF and LibreOffice's SVM.

Their records hold sizes and offsets, so everything keeps its length.
"""

import re
import struct
import zlib

from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.padding import padded_pdf

_OTHER_METAFILES = (b"\xd7\xcd\xc6\x9a", b"\1\0\x09\0\0\3", b"\2\0\x09\0\0\3", b"VCLMTF")
_PNG_START = re.compile(rb"\x89PNG\r\n\x1a\n")
_PNG_METADATA = {b"tEXt", b"zTXt", b"iTXt", b"eXIf", b"tIME", b"caBX"}
_JPEG_START = re.compile(rb"\xff\xd8(?=\xff[\xe0-\xef\xfe]..[A-Za-z]{4})", re.DOTALL)
_JPEG_METADATA = {0xE1, 0xEB, 0xEC, 0xED, 0xFE}
# The record that interrupts a picture too large for one.
_INTERRUPTION = b"EMF+"


def is_metafile(data: bytes) -> bool:
    return _is_emf(data) or data.startswith(_OTHER_METAFILES)


def scrub_metafile(data: bytes, nesting: Nesting) -> bytes:
    drawing = bytearray(data)
    if _is_emf(data):
        _blank_description(drawing, nesting)
    _scrub_pdf_copy(drawing, nesting)
    for picture in _PNG_START.finditer(bytes(drawing)):
        _blank_png_chunks(drawing, picture.end(), nesting)
    for picture in _JPEG_START.finditer(bytes(drawing)):
        _blank_jpeg_segments(drawing, picture.end(), nesting)
    return bytes(drawing)


def _is_emf(data: bytes) -> bool:
    return data.startswith(b"\1\0\0\0") and data[40:44] == b" EMF"


def _blank_description(drawing: bytearray, nesting: Nesting) -> None:
    """It names the program and the document."""
    characters, start = struct.unpack_from("<II", drawing, 60)
    end = min(start + 2 * characters, int.from_bytes(drawing[4:8], "little"), len(drawing))
    if 0 < start < end and any(drawing[start:end]):
        nesting.removed("Description", drawing[start:end].decode("utf-16-le", errors="replace"))
        drawing[start:end] = bytes(end - start)


def _scrub_pdf_copy(drawing: bytearray, nesting: Nesting) -> None:
    """Office for Mac keeps the drawing a second time, as a PDF with its author's name."""
    start, end = drawing.find(b"%PDF-1."), drawing.rfind(b"%%EOF") + len(b"%%EOF")
    if not 0 <= start < end:
        return
    end += drawing[end : end + 1] == b"\n"
    pdf = nesting.scrub_within(bytes(drawing[start:end]), ".pdf", name="PDF", space=end - start)
    drawing[start:end] = padded_pdf(pdf, end - start)


def _blank_png_chunks(drawing: bytearray, position: int, nesting: Nesting) -> None:
    while position + 12 <= len(drawing):
        size, kind = struct.unpack_from(">I4s", drawing, position)
        end = position + 8 + size
        chunk = drawing[position + 4 : end]
        if kind == b"IEND" or zlib.crc32(chunk).to_bytes(4) != drawing[end : end + 4]:
            return
        if kind in _PNG_METADATA:
            nesting.removed("Metadata of a picture inside this drawing")
            blank = b"blNk" + bytes(size)  # a private chunk, which readers skip
            drawing[position + 4 : end + 4] = blank + zlib.crc32(blank).to_bytes(4)
        position = end + 4


def _blank_jpeg_segments(drawing: bytearray, position: int, nesting: Nesting) -> None:
    while position + 4 <= len(drawing):
        lead, marker, size = struct.unpack_from(">BBH", drawing, position)
        if lead != 0xFF or marker < 0xE0 or size < 2:
            return
        body = slice(position + 4, position + 2 + size)
        if marker in _JPEG_METADATA and any(drawing[body]):
            if _INTERRUPTION in drawing[body]:
                nesting.left("Metadata of a picture inside this drawing")
                return
            nesting.removed("Metadata of a picture inside this drawing")
            drawing[body] = bytes(len(drawing[body]))
        position = body.stop
