import struct

from blindgrade.documents.scrubbing.images.colour_profiles import scrub_profile
from blindgrade.documents.scrubbing.images.orientation import orientation_only
from blindgrade.documents.scrubbing.riff import read_chunks, write_chunks

_PIXELS = {b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF"}
_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}


def scrub_webp(data: bytes) -> bytes:
    kept = []
    for kind, body in read_chunks(data):
        if kind in _PIXELS:
            kept.append((kind, body))
        elif kind == b"ICCP" and (profile := scrub_profile(body)):
            kept.append((kind, profile))
        elif kind == b"EXIF" and (exif := orientation_only(body)):
            kept.append((kind, exif))
    kind, header = kept[0]
    if kind == b"VP8X":  # announces which chunks follow
        absent = sum(flag for kind, flag in _FLAGS.items() if kind not in dict(kept))
        kept[0] = (kind, struct.pack("B", header[0] & ~absent) + header[1:])
    return write_chunks(b"WEBP", kept)
