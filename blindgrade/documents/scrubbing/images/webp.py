import struct

from blindgrade.documents.scrubbing.images.blocks import note_trailer, note_xmp, scrub_exif
from blindgrade.documents.scrubbing.images.colour_profiles import scrub_profile
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.riff import read_chunks, write_chunks

_PIXELS = {b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF"}
_SCRUBBERS = {b"ICCP": scrub_profile, b"EXIF": scrub_exif}
_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}


def scrub_webp(data: bytes, nesting: Nesting) -> bytes:
    kept = []
    for kind, body in read_chunks(data):
        if kind in _PIXELS:
            kept.append((kind, body))
        elif kind in _SCRUBBERS:
            if scrubbed := _SCRUBBERS[kind](body, nesting):
                kept.append((kind, scrubbed))
        elif kind == b"XMP ":
            note_xmp(body, nesting)
        else:
            nesting.removed("A program's private data", kind.decode("latin-1"))
    note_trailer(len(data) - 8 - int.from_bytes(data[4:8], "little"), nesting)
    kind, header = kept[0]
    if kind == b"VP8X":  # announces which chunks follow
        absent = sum(flag for kind, flag in _FLAGS.items() if kind not in dict(kept))
        kept[0] = (kind, struct.pack("B", header[0] & ~absent) + header[1:])
    return write_chunks(b"WEBP", kept)
