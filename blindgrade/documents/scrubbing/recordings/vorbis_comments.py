"""The tags of FLAC, Vorbis, Opus and Theora."""

import base64
import re
import struct

from blindgrade.documents.scrubbing.nesting import Nesting

_PLAYED = re.compile(
    rb"CHAPTER\d+(?:NAME)?|WAVEFORMATEXTENSIBLE_CHANNEL_MASK|LOOP_?(?:START|END|LENGTH)"
    rb"|(?:REPLAYGAIN|R128)_(?:TRACK|ALBUM)_(?:GAIN|PEAK)"
)
NO_COMMENTS = bytes(8)


def _read_comments(data: bytes) -> tuple[bytes, list[bytes]]:
    """The encoder's name, and the comments."""
    vendor, position = _counted(data, 0, "<I")
    (count,), position = struct.unpack_from("<I", data, position), position + 4
    comments = []
    for _ in range(count):
        comment, position = _counted(data, position, "<I")
        comments.append(comment)
    return vendor, comments


def scrub_comments(data: bytes, nesting: Nesting) -> bytes:
    vendor, comments = _read_comments(data)
    if vendor:
        nesting.removed("Encoder", vendor.decode(errors="replace"))
    kept = []
    for comment in comments:
        key, _, value = comment.partition(b"=")
        key = key.upper()
        if key == b"METADATA_BLOCK_PICTURE":
            if picture := scrub_picture(base64.b64decode(value), nesting):
                kept.append(key + b"=" + base64.b64encode(picture))
        elif _PLAYED.fullmatch(key):
            kept.append(key + b"=" + value)
        else:
            name = key.decode(errors="replace").capitalize()
            nesting.removed(name[:60], value[:200].decode(errors="replace"))
    listed = b"".join(struct.pack("<I", len(comment)) + comment for comment in kept)
    return struct.pack("<II", 0, len(kept)) + listed


def scrub_picture(block: bytes, nesting: Nesting) -> bytes:
    """A cover without its description or its own metadata. Nothing, for a link to one."""
    media_type, described = _counted(block, 4, ">I")
    description, measured = _counted(block, described, ">I")
    picture, _ = _counted(block, measured + 16, ">I")
    if description:
        nesting.removed("Cover picture's description", description.decode(errors="replace"))
    if media_type == b"-->":
        nesting.removed("Link to a cover picture", picture.decode(errors="replace"))
        return b""
    picture = nesting.scrub(picture, name="cover picture")
    measures = block[measured : measured + 16]
    return block[:described] + bytes(4) + measures + struct.pack(">I", len(picture)) + picture


def _counted(data: bytes, position: int, layout: str) -> tuple[bytes, int]:
    (size,) = struct.unpack_from(layout, data, position)
    end = position + 4 + size
    if end > len(data):
        raise ValueError("A comment runs past the end of its block.")
    return data[position + 4 : end], end
