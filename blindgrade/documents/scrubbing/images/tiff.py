"""A TIFF is a chain of directories, one a page, whose tags point anywhere in the file."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from blindgrade.documents.errors import NoScrubber
from blindgrade.documents.scrubbing.images.blocks import TELLING_TAGS
from blindgrade.documents.scrubbing.images.colour_profiles import scrub_profile
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.text_encoding import decode_text

# The tags that say how to decode, orient, size and colour the pixels, and where on a map they lie.
_KEPT_TAGS = {
    *(254, 256, 257, 258, 259, 262, 266, 273, 274, 277, 278, 279, 280, 281, 282, 283, 284),
    *(292, 293, 296, 297, 301, 317, 318, 319, 320, 322, 323, 324, 325, 332, 338, 339, 340, 341),
    *(347, 529, 530, 531, 532, 33550, 33922, 34264, 34675, 34735, 34736, 34737, 42113),
}
_BLOCK_NAMES = {700: "XMP metadata", 33723: "IPTC data", 34665: "EXIF data", 34853: "GPS data"}
_COMPRESSION, _OLD_JPEG, _PROFILE = 259, 6, 34675
_SIZES_OF_OFFSETS = {273: 279, 324: 325}  # strips and tiles
_TYPE_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 16: 8}
_INTEGER_CODES = {1: "B", 3: "H", 4: "I", 16: "Q"}


class _Tag(NamedTuple):
    type: int
    value: bytes


class _Layout:
    """Byte order, and the field widths in which BigTIFF differs."""

    def __init__(self, data: bytes) -> None:
        self.order = "<" if data.startswith(b"II") else ">"
        big = b"+" in data[2:4]
        self.width, self.offset_type = (8, 16) if big else (4, 4)
        code = _INTEGER_CODES[self.offset_type]
        self.offset = struct.Struct(self.order + code)
        self.count = struct.Struct(self.order + ("Q" if big else "H"))
        self.entry = struct.Struct(f"{self.order}HH{code}{self.width}s")

    def integers(self, tag: _Tag) -> list[int]:
        code = self.order + _INTEGER_CODES[tag.type]
        return [number for (number,) in struct.iter_unpack(code, tag.value)]


def scrub_tiff(data: bytes, nesting: Nesting) -> bytes:
    layout = _Layout(data)
    output = bytearray(data[: 2 * layout.width])
    link_at = layout.width

    def append(block: bytes) -> int:
        output.extend(bytes(len(output) % 2) + block)
        if len(output) > 2 * len(data) + (1 << 20):
            raise ValueError("blocks overlap")
        return len(output) - len(block)

    for tags in _pages(data, layout, nesting):
        if _COMPRESSION in tags and layout.integers(tags[_COMPRESSION]) == [_OLD_JPEG]:
            raise NoScrubber("Metadata cannot be removed from a TIFF in the obsolete JPEG coding.")
        if _PROFILE in tags and (profile := scrub_profile(tags.pop(_PROFILE).value, nesting)):
            tags[_PROFILE] = _Tag(7, profile)
        for offsets, sizes in _SIZES_OF_OFFSETS.items():
            if offsets in tags:
                blocks = zip(*(layout.integers(tags[key]) for key in (offsets, sizes)), strict=True)
                moved = [append(_block(data, start, size)) for start, size in blocks]
                tags[offsets] = _Tag(layout.offset_type, b"".join(map(layout.offset.pack, moved)))
        directory = layout.count.pack(len(tags))
        for number, (kind, value) in sorted(tags.items()):
            field = value if len(value) <= layout.width else layout.offset.pack(append(value))
            directory += layout.entry.pack(number, kind, len(value) // _TYPE_BYTES[kind], field)
        layout.offset.pack_into(output, link_at, append(directory + bytes(layout.width)))
        link_at = len(output) - layout.width
    return bytes(output)


def _pages(data: bytes, layout: _Layout, nesting: Nesting) -> Iterator[dict[int, _Tag]]:
    seen = {0}
    (position,) = layout.offset.unpack_from(data, layout.width)
    while position not in seen:
        seen.add(position)
        (count,) = layout.count.unpack_from(data, position)
        entries = _block(data, position + layout.count.size, count * layout.entry.size)
        tags = {}
        for number, kind, length, field in layout.entry.iter_unpack(entries):
            (start,) = layout.offset.unpack(field)
            if number in TELLING_TAGS:
                text = field[:length] if length <= layout.width else data[start : start + length]
                nesting.removed(TELLING_TAGS[number], decode_text(text[:4096].rstrip(b"\0")))
            elif number not in _KEPT_TAGS:
                nesting.removed(_BLOCK_NAMES.get(number, "Other TIFF tags"))
            else:
                size = length * _TYPE_BYTES[kind]
                value = field[:size] if size <= layout.width else _block(data, start, size)
                tags[number] = _Tag(kind, value)
        yield tags
        (position,) = layout.offset.unpack_from(data, position + layout.count.size + len(entries))


def _block(data: bytes, start: int, size: int) -> bytes:
    if start + size > len(data):
        raise ValueError("a block lies beyond the end of the file")
    return data[start : start + size]
