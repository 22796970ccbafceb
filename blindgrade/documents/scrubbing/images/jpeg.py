import re
from collections.abc import Iterator

from blindgrade.documents.scrubbing.images.blocks import note_trailer, note_xmp, scrub_exif
from blindgrade.documents.scrubbing.images.colour_profiles import scrub_profile
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.text_encoding import decode_text

_START, _END = b"\xff\xd8", b"\xff\xd9"
_SCAN, _JFIF, _EXIF, _ICC, _ADOBE = 0xDA, 0xE0, 0xE1, 0xE2, 0xEE
_COMMENT = 0xFE
_SEGMENT_NAMES = {0xEB: "Content Credentials (C2PA)", 0xED: "IPTC and Photoshop data"}
_EXIF_LABEL, _ICC_LABEL = b"Exif\0\0", b"ICC_PROFILE\0"
_ICC_PIECE_BYTES = 65519
# Within a scan, FF is followed by a zero or by a restart marker.
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")


def scrub_jpeg(data: bytes, nesting: Nesting) -> bytes:
    """Whatever follows the picture goes too: phones put previews, depth maps and video there."""
    header: dict[int, bytes] = {}
    profile_pieces, picture = [], []
    for marker, body, scan in _segments(data, nesting):
        if marker < _JFIF:
            picture += [_segment(marker, body), scan]
        elif marker == _JFIF and body.startswith(b"JFIF\0"):
            header.setdefault(marker, _segment(marker, body[:12] + bytes(2)))
            if body[14:]:
                nesting.removed("Thumbnail")
        elif marker == _EXIF and body.startswith(_EXIF_LABEL):
            if exif := scrub_exif(body, nesting):
                header.setdefault(marker, _segment(marker, _EXIF_LABEL + exif))
        elif marker == _ICC and body.startswith(_ICC_LABEL):
            profile_pieces.append(body)
        elif marker == _ADOBE and body.startswith(b"Adobe"):
            header[marker] = _segment(marker, body[:12])  # says how the channels are coded
        else:
            _note_segment(marker, body, nesting)
    profile = b"".join(piece[14:] for piece in sorted(profile_pieces))
    header[_ICC] = _profile_segments(scrub_profile(profile, nesting))
    return b"".join([_START, *(header[marker] for marker in sorted(header)), *picture, _END])


def scrub_jpeg_2000(data: bytes, nesting: Nesting) -> bytes:
    """Keep the boxes that draw the picture, and none of those that describe it."""
    if data[4:8] != b"jP  ":
        return data  # a bare code stream
    kept, position = [], 0
    while position + 8 <= len(data):
        size = int.from_bytes(data[position : position + 4])
        if size == 1:
            size = int.from_bytes(data[position + 8 : position + 16])
        if size < 8:
            size = len(data) - position
        if data[position + 4 : position + 8] not in {b"xml ", b"uuid", b"uinf", b"jp2i", b"jumb"}:
            kept.append(data[position : position + size])
        else:
            nesting.removed("JPEG 2000 metadata")
        position += size
    return b"".join(kept)


def _segments(data: bytes, nesting: Nesting) -> Iterator[tuple[int, bytes, bytes]]:
    """Each marker with its body, and the coded pixels that follow it if it starts a scan."""
    found = _MARKER.search(data)
    while found and found[0] != _END:
        marker, start = found[0][1], found.end()
        end = start + max(2, int.from_bytes(data[start : start + 2]))
        found = _MARKER.search(data, end)
        scan = data[end : found.start() if found else None] if marker == _SCAN else b""
        yield marker, data[start + 2 : end], scan
    note_trailer(len(data) - found.end() if found else 0, nesting)


def _note_segment(marker: int, body: bytes, nesting: Nesting) -> None:
    if marker == _COMMENT:
        nesting.removed("Comment", decode_text(body.rstrip(b"\0")))
    elif body.startswith(b"http://ns.adobe.com/"):
        note_xmp(body, nesting)
    else:
        nesting.removed(_SEGMENT_NAMES.get(marker, "A program's private data"))


def _segment(marker: int, body: bytes) -> bytes:
    return bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body


def _profile_segments(profile: bytes) -> bytes:
    pieces = [
        profile[start : start + _ICC_PIECE_BYTES]
        for start in range(0, len(profile), _ICC_PIECE_BYTES)
    ]
    return b"".join(
        _segment(_ICC, _ICC_LABEL + bytes([number, len(pieces)]) + piece)
        for number, piece in enumerate(pieces, start=1)
    )
