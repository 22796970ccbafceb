"""FLAC: a few blocks of metadata, then the frames."""

import re
import struct
import sys
from typing import IO

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.id3 import end_before_tags, length_of_id3, report_id3
from blindgrade.documents.scrubbing.recordings.source import CUT_SHORT, EMPTY, Source, legible
from blindgrade.documents.scrubbing.recordings.vorbis_comments import (
    NO_COMMENTS,
    scrub_comments,
    scrub_picture,
)

STREAM_INFO, PADDING, SEEK_TABLE, COMMENTS, CUE_SHEET, PICTURE = 0, 1, 3, 4, 5, 6
LAST_BLOCK = 0x80


def scrub_flac(source: Source, target: IO[bytes], nesting: Nesting) -> None:
    position = length_of_id3(source, 0)
    report_id3(source.read(0, position), nesting)
    position += 4
    blocks, flags = [], 0
    while not flags & LAST_BLOCK:
        flags, size = source.read(position, 1)[0], int.from_bytes(source.read(position + 1, 3))
        kind = flags & ~LAST_BLOCK
        body = scrub_block(kind, source.read(position + 4, size), nesting)
        if body and (kind, body) != (COMMENTS, NO_COMMENTS):
            blocks.append((kind, body))
        position += 4 + size
    end = end_before_tags(source, nesting)
    _check_is_whole(source, dict(blocks)[STREAM_INFO], position, end)
    target.write(b"fLaC")
    for number, (kind, body) in enumerate(blocks, start=1):
        target.write(write_block(kind | LAST_BLOCK * (number == len(blocks)), body))
    source.copy(position, end - position, target)


def scrub_block(kind: int, body: bytes, nesting: Nesting) -> bytes:
    """Nothing, for a block that should go."""
    if kind in (STREAM_INFO, SEEK_TABLE, CUE_SHEET):
        return body
    if kind == COMMENTS:
        return scrub_comments(body, nesting)
    if kind == PICTURE:
        return scrub_picture(body, nesting)
    if kind != PADDING:
        nesting.removed("A program's own data", legible(body))
    return b""


def write_block(flags: int, body: bytes) -> bytes:
    return bytes([flags]) + len(body).to_bytes(3) + body


def _check_is_whole(source: Source, about: bytes, start: int, end: int) -> None:
    """Frames are numbered, so the last one can be looked for without decoding any."""
    shortest, longest = struct.unpack_from(">HH", about)
    samples = int.from_bytes(about[13:18]) & (1 << 36) - 1
    if end <= start:
        raise DocumentError(CUT_SHORT if samples else EMPTY)
    is_numbered = 0 < shortest == longest and source.peek(start, 2) == b"\xff\xf8"
    if not is_numbered or not 0 < samples <= sys.maxunicode * longest:
        return
    # The number is spelled as UTF-8 spells a character.
    last = chr((samples - 1) // longest).encode(errors="surrogatepass")
    reach = min(end - start, (int.from_bytes(about[7:10]) or 1 << 20) + 65536)
    if not re.search(rb"\xff\xf8.." + re.escape(last), source.read(end - reach, reach), re.DOTALL):
        raise DocumentError(CUT_SHORT)
