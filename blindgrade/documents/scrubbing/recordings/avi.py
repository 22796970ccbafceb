"""AVI. Its indexes hold absolute offsets, so a tag becomes padding of the same size."""

import re
import struct
from typing import IO

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.encoder_marks import blank_encoder_marks
from blindgrade.documents.scrubbing.recordings.source import BLOCK_BYTES, CUT_SHORT, Source
from blindgrade.documents.scrubbing.recordings.wave import Chunk, report_chunk

_LISTS = {b"AVI ", b"AVIX", b"hdrl", b"strl", b"odml", b"movi", b"rec "}
_PLAYED = re.compile(rb"avih|strh|strf|indx|vprp|dmlh|idx1|ix\d\d|\d\d\w\w")
_UNKNOWN_SIZE = 0xFFFFFFFF


def scrub_avi(source: Source, target: IO[bytes], nesting: Nesting) -> None:
    position, end, has_frames = 0, 0, False
    unwanted = []
    while len(head := source.peek(position, 12)) >= 8:
        kind, size = struct.unpack_from("<4sI", head)
        if kind == b"RIFF" and size != _UNKNOWN_SIZE and position + 8 + size > source.size:
            raise DocumentError(CUT_SHORT)
        if kind == b"RIFF":
            end = min(position + 8 + size, source.size) if size else source.size
        elif position >= end:
            nesting.removed("Data after the recording's end")
            break
        if kind in (b"RIFF", b"LIST") and head[8:] in _LISTS:
            has_frames |= head[8:] == b"movi"
            position += 12
            continue
        if position + 8 + size > source.size:
            raise DocumentError(CUT_SHORT)
        if kind == b"strh" and head[8:] not in (b"vids", b"auds", b"iavs"):
            nesting.left("Track of text or data")
        if not _PLAYED.fullmatch(kind):
            unwanted.append(Chunk(kind, position + 8, size))
        position += 8 + size + size % 2
    if not has_frames:
        raise DocumentError(CUT_SHORT)
    source.copy(0, end, target)
    for chunk in unwanted:
        report_chunk(source, chunk, nesting)
        target.seek(chunk.start - 8)
        target.write(struct.pack("<4sI", b"JUNK", chunk.size))
        for done in range(0, chunk.size, BLOCK_BYTES):
            target.write(bytes(min(BLOCK_BYTES, chunk.size - done)))
    blank_encoder_marks(target, nesting)
