import struct

from blindgrade.documents.scrubbing.images.blocks import note_trailer
from blindgrade.documents.scrubbing.images.colour_profiles import scrub_profile
from blindgrade.documents.scrubbing.nesting import Nesting

_FILE_HEADER_BYTES, _CORE_HEADER_BYTES, _V5_HEADER_BYTES = 14, 12, 124
_UNCOMPRESSED = {0, 3, 6}
_COLOUR_SPACE, _PROFILE_PLACE = slice(70, 74), slice(126, 134)
# Four-letter codes, stored backwards. A linked profile is a path on the author's machine.
_EMBEDDED, _LINKED, _SRGB = b"DEBM", b"KNIL", b"BGRs"


def scrub_bmp(data: bytes, nesting: Nesting) -> bytes:
    pixels_at, header_size = struct.unpack_from("<II", data, 10)
    if header_size == _CORE_HEADER_BYTES:
        width, height, depth = struct.unpack_from("<HH2xH", data, 18)
        compression = size = 0
    else:
        width, height, depth, compression, size = struct.unpack_from("<ii2xHII", data, 18)
    if compression in _UNCOMPRESSED:
        size = (width * depth + 31) // 32 * 4 * abs(height)
    kept = bytearray(data[: pixels_at + size] if size else data)
    if header_size == _V5_HEADER_BYTES and data[_COLOUR_SPACE] in {_EMBEDDED, _LINKED}:
        offset, length = struct.unpack("<II", data[_PROFILE_PLACE])
        place = slice(_FILE_HEADER_BYTES + offset, _FILE_HEADER_BYTES + offset + length)
        profile = scrub_profile(data[place], nesting)
        kept[place] = bytes(len(kept[place]))
        kept[_COLOUR_SPACE] = _EMBEDDED if profile else _SRGB
        kept[_PROFILE_PLACE] = struct.pack("<II", len(kept) - _FILE_HEADER_BYTES, len(profile))
        kept += profile
    else:
        note_trailer(len(data) - len(kept), nesting)
    kept[2:10] = struct.pack("<I4x", len(kept))
    return bytes(kept)
