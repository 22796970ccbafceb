import struct
import warnings

from PIL import ExifTags, Image


def orientation_only(exif: bytes) -> bytes:
    """An EXIF block that says only which way is up. Empty for an upright picture."""
    tags = Image.Exif()
    try:
        with warnings.catch_warnings(action="ignore"):
            tags.load(exif)
            orientation = tags.get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, OSError, struct.error):
        return b""  # Viewers ignore a block that they cannot read, too.
    if not isinstance(orientation, int) or not 2 <= orientation <= 8:
        return b""
    entry = struct.pack(">HHIH2x", ExifTags.Base.Orientation, 3, 1, orientation)
    return b"MM\0*" + struct.pack(">IH", 8, 1) + entry + bytes(4)
