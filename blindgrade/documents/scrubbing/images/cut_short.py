"""A document opens though a picture in it has lost its end, so what is there is closed and kept."""

import re
import struct

from blindgrade.documents.scrubbing.images.gif import scrub_gif
from blindgrade.documents.scrubbing.images.png import write_chunk
from blindgrade.documents.scrubbing.nesting import Nesting

_PNG, _JPEG, _JPEG_END = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"\xff\xd9"
_GIF = re.compile(rb"GIF8[79]a.{0,7}[\0-\x08\x80-\xff]", re.DOTALL)
_WEBP = re.compile(rb"RIFF....WEBP", re.DOTALL)
# Enough to fill a frame's header, its palette and one block.
_GIF_PADDING = 1100


def can_be_closed(head: bytes) -> bool:
    return head.startswith((_PNG, _JPEG)) or bool(_GIF.match(head) or _WEBP.match(head))


def close_cut_picture(data: bytes, nesting: Nesting) -> bytes:
    """Anything but a picture that is cut short is returned as it is."""
    closed = _closed(data)
    if closed is not data:
        nesting.removed("Loose end of a picture that is cut short")
    return closed


def _closed(data: bytes) -> bytes:
    if data.startswith(_PNG):
        return _closed_png(data)
    if data.startswith(_JPEG) and _JPEG_END not in data:
        return data.rstrip(b"\xff") + _JPEG_END
    if _WEBP.match(data) and len(data) < 8 + int.from_bytes(data[4:8], "little"):
        return b"RIFF" + struct.pack("<I", len(data) - 8) + data[8:]
    if _GIF.match(data) and not data.endswith(b"\0;"):
        try:
            is_cut = len(scrub_gif(data, Nesting(lambda inner, *_: inner))) > len(data)
        except IndexError:
            is_cut = True
        if is_cut:
            return data + bytes(_GIF_PADDING)
    return data


def _closed_png(data: bytes) -> bytes:
    position, pixels = len(_PNG), b""
    while position + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, position)
        if position + size + 12 > len(data):
            if kind == b"IDAT":
                pixels = write_chunk(kind, data[position + 8 : position + 8 + size])
            break
        if kind == b"IEND":
            return data
        position += size + 12
    return data[:position] + pixels + write_chunk(b"IEND", b"")
