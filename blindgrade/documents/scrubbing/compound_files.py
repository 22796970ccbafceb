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
_FOLDERS = re.compile(rb"(?:[A-Za-z]:|\\)\\[^\0]*\\")
_WIDE_FOLDERS = re.compile(rb"(?:[A-Za-z]\0:|\\\0\\)\0(?:[^\0].)*\\\0", re.DOTALL)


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
        return _without_folders(stream)
    if name == "CONTENTS" and stream.startswith(b"%PDF-"):
        return nesting.scrub(stream.rstrip(b"\0"), ".pdf")
    if name == "Workbook" and (found := stream.find(_EXCEL_USER_RECORD, 0, 64)) >= 0:
        return stream[: found + 4] + b"\1\0\0".ljust(112) + stream[found + 116 :]
    if name == "Current User" and len(stream) > 28:
        length = int.from_bytes(stream[20:22], "little")
        return stream[:28] + b" " * length + stream[28 + length : 32 + length]
    return stream


def _without_folders(stream: bytes) -> bytes:
    """A packaged file lies between paths: where it came from, and the author's temporary folder."""
    header = re.match(rb".{6}[^\0]*\0[^\0]*\0\0\0\x03\0.{4}[^\0]*\0(.{4})", stream, re.DOTALL)
    if not header:
        return stream
    start, end = header.start(1), header.end() + int.from_bytes(header[1], "little")
    before = _FOLDERS.sub(lambda path: b"_" * (len(path[0]) - 1) + b"\\", stream[6:start])
    after = _WIDE_FOLDERS.sub(lambda path: b"_\0" * (len(path[0]) // 2 - 1) + b"\\\0", stream[end:])
    return stream[:6] + before + stream[start:end] + after
