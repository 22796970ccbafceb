"""The container that WebP and WAV share."""

import struct
from collections.abc import Iterable, Iterator


def read_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    position = 12
    end = min(len(data), 8 + int.from_bytes(data[4:8], "little"))
    while position + 8 <= end:
        kind, size = struct.unpack_from("<4sI", data, position)
        yield kind, data[position + 8 : position + 8 + size]
        position += 8 + size + size % 2


def write_chunks(form: bytes, chunks: Iterable[tuple[bytes, bytes]]) -> bytes:
    content = form + b"".join(
        struct.pack("<4sI", kind, len(body)) + body + bytes(len(body) % 2) for kind, body in chunks
    )
    return struct.pack("<4sI", b"RIFF", len(content)) + content
