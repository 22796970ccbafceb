import struct
import zlib

from blindgrade.documents.scrubbing.images.blocks import note_trailer, note_xmp, scrub_exif
from blindgrade.documents.scrubbing.images.colour_profiles import MAX_PROFILE_BYTES, scrub_profile
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.text_encoding import decode_text

_PIXELS = {b"IHDR", b"PLTE", b"IDAT", b"tRNS", b"acTL", b"fcTL", b"fdAT", b"IEND"}
_DISPLAY = {b"gAMA", b"cHRM", b"sRGB", b"sBIT", b"bKGD", b"cICP", b"mDCV", b"cLLI", b"pHYs"}
_TEXT = {b"tEXt", b"zTXt", b"iTXt"}
_CHUNK_NAMES = {b"caBX": "Content Credentials (C2PA)", b"tIME": "Time of the last change"}


def scrub_png(data: bytes, nesting: Nesting) -> bytes:
    kept = [data[:8]]
    position, kind = 8, b""
    while kind != b"IEND":
        size, kind = struct.unpack_from(">I4s", data, position)
        chunk = data[position : position + size + 12]
        position += size + 12
        if kind in _PIXELS or kind in _DISPLAY:
            kept.append(chunk)
        elif kind == b"eXIf":
            if exif := scrub_exif(chunk[8:-4], nesting):
                kept.append(write_chunk(kind, exif))
        elif kind == b"iCCP":
            if profile := scrub_profile(_inflated(chunk[8:-4].partition(b"\0")[2][1:]), nesting):
                kept.append(write_chunk(kind, b"ICC profile\0\0" + zlib.compress(profile)))
        elif kind in _TEXT:
            _note_text(kind, chunk[8:-4], nesting)
        else:
            nesting.removed(_CHUNK_NAMES.get(kind, "A program's private data"))
    note_trailer(len(data) - position, nesting)
    return b"".join(kept)


def _note_text(kind: bytes, body: bytes, nesting: Nesting) -> None:
    keyword, _, text = body.partition(b"\0")
    if kind == b"zTXt":
        text = _inflated(text[1:], limit=4096)
    elif kind == b"iTXt":
        is_deflated, text = text.startswith(b"\1"), text[2:].split(b"\0", 2)[-1]
        text = _inflated(text, limit=65536) if is_deflated else text
    if keyword == b"XML:com.adobe.xmp":
        note_xmp(text, nesting)
    else:
        nesting.removed(keyword.decode("latin-1") or "Text", decode_text(text[:4096]))


def _inflated(deflated: bytes, *, limit: int = MAX_PROFILE_BYTES) -> bytes:
    try:
        return zlib.decompressobj().decompress(deflated, limit)
    except zlib.error:
        return b""


def write_chunk(kind: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)
