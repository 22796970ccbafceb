"""OLE objects and macro projects inside Office files.

Their streams can be overwritten but not resized, so what is known to be metadata is blanked.
"""

import io
import re
import struct

import olefile

from blindgrade.documents.scrubbing.nesting import Nesting

_PROPERTY_STREAMS = {"\x05SummaryInformation", "\x05DocumentSummaryInformation"}
_EXCEL_USER_RECORD = b"\x5c\x00\x70\x00"
# A packaged file: its label, the path it came from, a temporary path, and its size.
_PACKAGED = re.compile(rb".{4}\x02\0[^\0]*\0([^\0]*)\0\0\0\x03\0.{4}[^\0]*\0(.{4})", re.DOTALL)


def is_compound_file(data: bytes) -> bool:
    return data.startswith(olefile.MAGIC)


def scrub_compound_file(data: bytes, nesting: Nesting) -> bytes:
    file = io.BytesIO(data)
    with olefile.OleFileIO(file, write_mode=True) as compound:
        for path in compound.listdir():
            nesting.unpack(compound.get_size(path))
            stream = compound.openstream(path).read()
            scrubbed = _scrub_stream(path[-1], stream, nesting)
            if scrubbed != stream and len(scrubbed) <= len(stream):
                compound.write_stream(path, scrubbed.ljust(len(stream), b"\0"))
        return file.getvalue()


def _scrub_stream(name: str, stream: bytes, nesting: Nesting) -> bytes:
    if name in _PROPERTY_STREAMS and len(stream) >= 56:
        # The header, then one section that holds no properties.
        return stream[:24] + struct.pack("<I16sIII", 1, stream[28:44], 48, 8, 0)
    if name == "\x01Ole10Native":
        return _scrub_packaged_file(stream, nesting)
    if name == "CONTENTS" and stream.startswith(b"%PDF-"):
        return _padded_pdf(nesting.scrub(stream, ".pdf"), len(stream))
    if name == "Package" and stream.startswith(b"PK\3\4"):
        scrubbed = nesting.scrub(stream)
        return stream if scrubbed == stream else _padded_zip(scrubbed, len(stream))
    if name == "Workbook" and (found := stream.find(_EXCEL_USER_RECORD, 0, 64)) >= 0:
        return stream[: found + 4] + b"\1\0\0".ljust(112) + stream[found + 116 :]
    if name == "Current User" and len(stream) > 28:
        length = int.from_bytes(stream[20:22], "little")
        return stream[:28] + b" " * length + stream[28 + length : 32 + length]
    return stream


def _scrub_packaged_file(stream: bytes, nesting: Nesting) -> bytes:
    header = _PACKAGED.match(stream)
    if not header:
        return stream
    original = stream[header.end() : header.end() + int.from_bytes(header[2], "little")]
    extension = b"".join(re.findall(rb"\.\w{1,5}$", header[1]))
    name = b"file" + extension + b"\0"
    start = b"\2\0" + name + name + b"\0\0\3\0" + struct.pack("<I", len(name)) + name
    scrubbed = nesting.scrub(original, extension.decode())
    # If the scrubbed file has grown too much, at least the paths go.
    content = scrubbed if len(start) + len(scrubbed) + 8 <= len(stream) else original
    body = start + struct.pack("<I", len(content)) + content
    return struct.pack("<I", len(body)) + body


def _padded_pdf(pdf: bytes, size: int) -> bytes:
    """Readers look for `startxref` at the very end."""
    body, keyword, end = pdf.rpartition(b"startxref")
    return body + b"\n" * (size - len(pdf)) + keyword + end


def _padded_zip(archive: bytes, size: int) -> bytes:
    """Readers look for the directory at the very end, so the gap goes before it."""
    spare = max(0, size - len(archive))
    (directory,) = struct.unpack("<I", archive[-6:-2])
    moved = struct.pack("<IH", directory + spare, 0)
    return archive[:directory] + bytes(spare) + archive[directory:-6] + moved
