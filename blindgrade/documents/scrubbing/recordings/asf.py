"""Windows Media. Its indexes count packets, so the header may change its size."""

import struct
from collections.abc import Iterator
from typing import IO
from uuid import UUID

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.source import (
    CUT_SHORT,
    DAMAGED,
    PROTECTED,
    Source,
    legible,
)


def _guid(text: str) -> bytes:
    return UUID(text).bytes_le


_FILE_PROPERTIES = _guid("8CABDCA1-A947-11CF-8EE4-00C00C205365")
_EXTENSION = _guid("5FBF03B5-A92E-11CF-8EE3-00C00C205365")
_METADATA = _guid("C5F8CBEA-5BAF-4877-8467-AA8C44FA4CCA")
_DATA = _guid("75B22636-668E-11CF-A6D9-00AA0062CE6C")
_SIMPLE_INDEX = _guid("33000890-E5B1-11CF-89F4-00A0C90349CB")
_INDEX = _guid("D6E229D3-35DA-11D1-9034-00A0C90349BE")
_PADDING = _guid("1806D474-CADF-4509-A4BA-9AABCB96AAE8")
_ENCRYPTION = {
    _guid("2211B3FB-BD23-11D2-B4B7-00A0C955FC6E"),
    _guid("298AE614-2622-4C17-B935-DAE07EE9289C"),
}
_TAGS = {
    _guid("75B22633-668E-11CF-A6D9-00AA0062CE6C"): "Title and author",
    _guid("D2D0A440-E307-11D2-97F0-00A0C95EA850"): "Tags",
    _guid("44231C94-9498-49D1-A141-1D134E457054"): "Tags",
    _guid("2211B3FA-BD23-11D2-B4B7-00A0C955FC6E"): "Branding",
    _guid("86D15240-311D-11D0-A3A4-00A0C90348F6"): "Encoder",
    _guid("BE7ACFCB-97A9-42E8-9C71-999491E3AFAC"): "XMP",
}


def scrub_asf(source: Source, target: IO[bytes], nesting: Nesting) -> None:
    header = source.read(0, int.from_bytes(source.read(16, 8), "little"))
    objects = list(_scrub_objects(header[30:], nesting))
    spans, position = [], len(header)
    while len(head := source.peek(position, 24)) == 24:
        # A file that was written to a pipe does not know the size of its data.
        size = int.from_bytes(head[16:], "little")
        if head[:16] == _DATA and size <= 50:
            size = source.size - position
        if head[:16] in (_DATA, _SIMPLE_INDEX, _INDEX):
            spans.append((head[:16], position, size))
        elif head[:16] in _TAGS:
            nesting.removed(_TAGS[head[:16]])
        position += max(size, 24)
    if not spans:
        raise DocumentError(CUT_SHORT)
    header_size = 30 + sum(24 + len(body) for _, body in objects)
    target.write(header[:16] + struct.pack("<QI", header_size, len(objects)) + header[28:30])
    for kind, body in objects:
        if kind == _FILE_PROPERTIES:
            if any(body[:16]):
                nesting.removed("File id and creation time")
            total = header_size + sum(size for _, _, size in spans)
            body = bytes(16) + struct.pack("<QQ", total, 0) + body[32:]
        target.write(_object(kind, body))
    for kind, start, size in spans:
        file_id = 0 if kind == _INDEX else 16
        target.write(source.read(start, 24) + bytes(file_id))
        source.copy(start + 24 + file_id, size - 24 - file_id, target)


def _scrub_objects(data: bytes, nesting: Nesting) -> Iterator[tuple[bytes, bytes]]:
    position = 0
    while position < len(data):
        kind, size = struct.unpack_from("<16sQ", data, position)
        if not 24 <= size <= len(data) - position:
            raise DocumentError(DAMAGED)
        body = data[position + 24 : position + size]
        position += size
        if kind in _ENCRYPTION:
            raise DocumentError(PROTECTED)
        if kind in _TAGS:
            nesting.removed(_TAGS[kind], _words(body))
        elif kind == _EXTENSION:
            inner = b"".join(_object(*found) for found in _scrub_objects(body[22:], nesting))
            yield kind, body[:18] + struct.pack("<I", len(inner)) + inner
        elif kind == _METADATA:
            yield kind, _only_aspect_ratio(body, nesting)
        elif kind != _PADDING:
            yield kind, body


def _only_aspect_ratio(body: bytes, nesting: Nesting) -> bytes:
    kept, position = [], 2
    while position < len(body):
        name_size, value_size = struct.unpack_from("<4xH2xI", body, position)
        entry = body[position : position + 12 + name_size + value_size]
        position += len(entry)
        if entry[12:].startswith("AspectRatio".encode("utf-16-le")):
            kept.append(entry)
        else:
            nesting.removed("Tags", _words(entry[12:]))
    return struct.pack("<H", len(kept)) + b"".join(kept)


def _object(kind: bytes, body: bytes) -> bytes:
    return kind + struct.pack("<Q", 24 + len(body)) + body


def _words(body: bytes) -> str:
    return legible(body[:8192].decode("utf-16-le", errors="replace").encode())
