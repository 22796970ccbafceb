"""Says what a picture's dropped metadata blocks held. All picture formats share these."""

import re
import struct
import warnings

from PIL import ExifTags, Image

from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.text_encoding import decode_text
from blindgrade.patterns import run_of

TELLING_TAGS = {
    269: "Document name",
    270: "Description",
    271: "Camera maker",
    272: "Camera",
    305: "Software",
    306: "Date",
    315: "Author",
    316: "Computer",
    33432: "Copyright",
}
_RDF_TAGS = run_of(r"<rdf:[^>]*>\s*")
_XMP_PROPERTY = re.compile(
    r"""\b(?:xmp|xap|dc|pdf):(CreatorTool|creator|Producer)"""
    rf"""(?:=["']|>\s*{_RDF_TAGS})([^<"']+)"""
)
_XMP_NAMES = {"CreatorTool": "Software", "creator": "Author", "Producer": "Producer"}


def scrub_exif(exif: bytes, nesting: Nesting) -> bytes:
    """An EXIF block that says only which way is up. Empty for an upright picture."""
    tags = _read_exif(exif)
    orientation, kept = tags.get(ExifTags.Base.Orientation), b""
    if isinstance(orientation, int) and 2 <= orientation <= 8:
        entry = struct.pack(">HHIH2x", ExifTags.Base.Orientation, 3, 1, orientation)
        kept = b"MM\0*" + struct.pack(">IH", 8, 1) + entry + bytes(4)
    if exif.removeprefix(b"Exif\0\0") != kept:
        nesting.removed("EXIF data")
    for number, what in TELLING_TAGS.items():
        if isinstance(value := tags.get(number), str) and value.strip("\0 "):
            nesting.removed(what, value)
    if ExifTags.IFD.GPSInfo in tags:
        nesting.removed("GPS data")
    return kept


def note_xmp(packet: bytes, nesting: Nesting) -> None:
    nesting.removed("XMP metadata")
    for name, value in _XMP_PROPERTY.findall(decode_text(packet[: 1 << 20].replace(b"\0", b""))):
        nesting.removed(_XMP_NAMES[name], value)


def note_trailer(length: int, nesting: Nesting) -> None:
    if length > 0:
        nesting.removed("Data after the picture", f"{length:,} bytes")


def _read_exif(exif: bytes) -> dict[int, object]:
    tags = Image.Exif()
    wanted = (ExifTags.Base.Orientation, ExifTags.IFD.GPSInfo, *TELLING_TAGS)
    try:
        with warnings.catch_warnings(action="ignore"):
            tags.load(exif)
            return {number: tags[number] for number in wanted if number in tags}
    except (SyntaxError, ValueError, OSError, struct.error):
        return {}  # Viewers ignore a block that they cannot read, too.
