"""An ICC profile names the screen, camera or program it came from, and its owner."""

import re
import struct

from blindgrade.documents.scrubbing.nesting import Nesting

MAX_PROFILE_BYTES = 16 << 20

_COLOUR_TAG = re.compile(
    rb"[rgb]XYZ|[rgbk]TRC|wtpt|bkpt|chad|chrm|cicp|lumi|gamt|clr[ot]|ncl2|pre\d|[AD]2B\d|B2[AD]\d"
)
_LABEL = "Colour profile"


def scrub_profile(profile: bytes, nesting: Nesting) -> bytes:
    """The same colour transform under a neutral label. Empty if this is no profile."""
    scrubbed = _relabelled(profile)
    if scrubbed != profile:
        nesting.removed("Name and maker of the colour profile")
    return scrubbed


def _relabelled(profile: bytes) -> bytes:
    count = int.from_bytes(profile[128:132])
    if profile[36:40] != b"acsp" or count > 200 or len(profile) < 132 + 12 * count:
        return b""
    tags = {
        name: profile[offset : offset + size]
        for name, offset, size in struct.iter_unpack(">4sII", profile[132 : 132 + 12 * count])
        if _COLOUR_TAG.fullmatch(name)
    } | _labels(version=profile[8])
    table, body = b"", b""
    start = 132 + 12 * len(tags)
    offsets: dict[bytes, int] = {}
    for name, value in sorted(tags.items()):
        if value not in offsets:
            offsets[value] = start + len(body)
            body += value + bytes(-len(value) % 4)
        table += struct.pack(">4sII", name, offsets[value], len(value))
    header = bytearray(128)
    header[:4] = (start + len(body)).to_bytes(4)
    header[8:24] = profile[8:24]  # version, class and colour spaces
    header[24:40] = struct.pack(">6H4s", 2000, 1, 1, 0, 0, 0, b"acsp")
    header[56:80] = profile[56:80]  # medium, rendering intent and illuminant
    return bytes(header) + len(tags).to_bytes(4) + table + body


def _labels(*, version: int) -> dict[bytes, bytes]:
    """Every profile must have a description and a copyright."""
    if version >= 4:
        wide = _LABEL.encode("utf-16-be")
        label = struct.pack(">4s4xII4sII", b"mluc", 1, 12, b"enUS", len(wide), 28) + wide
        return {b"desc": label, b"cprt": label}
    text = _LABEL.encode() + b"\0"
    return {
        b"desc": struct.pack(">4s4xI", b"desc", len(text)) + text + bytes(78),
        b"cprt": b"text" + bytes(4) + text,
    }
