import struct
import zlib

from blindgrade.documents.scrubbing.images.colour_profiles import MAX_PROFILE_BYTES, scrub_profile
from blindgrade.documents.scrubbing.images.orientation import orientation_only

_PIXELS = {b"IHDR", b"PLTE", b"IDAT", b"tRNS", b"acTL", b"fcTL", b"fdAT", b"IEND"}
_DISPLAY = {b"gAMA", b"cHRM", b"sRGB", b"sBIT", b"bKGD", b"cICP", b"mDCV", b"cLLI", b"pHYs"}


def scrub_png(data: bytes) -> bytes:
    kept = [data[:8]]
    position, kind = 8, b""
    while kind != b"IEND":
        size, kind = struct.unpack_from(">I4s", data, position)
        chunk = data[position : position + size + 12]
        position += size + 12
        if kind in _PIXELS or kind in _DISPLAY:
            kept.append(chunk)
        elif kind == b"eXIf" and (exif := orientation_only(chunk[8:-4])):
            kept.append(_chunk(kind, exif))
        elif kind == b"iCCP" and (profile := scrub_profile(_profile_in(chunk[8:-4]))):
            kept.append(_chunk(kind, b"ICC profile\0\0" + zlib.compress(profile)))
    return b"".join(kept)


def _profile_in(body: bytes) -> bytes:
    try:
        return zlib.decompressobj().decompress(body.partition(b"\0")[2][1:], MAX_PROFILE_BYTES)
    except zlib.error:
        return b""


def _chunk(kind: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)
