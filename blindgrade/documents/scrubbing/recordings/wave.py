"""WAV and AIFF: the chunks that play, and none of those that describe."""

import struct
from collections.abc import Iterator
from typing import IO, Literal, NamedTuple

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.id3 import report_id3
from blindgrade.documents.scrubbing.recordings.source import (
    CUT_SHORT,
    DAMAGED,
    EMPTY,
    Source,
    legible,
)

_UNKNOWN_SIZE = 0xFFFFFFFF
# Programs that write to a pipe put a size near 2 or 4 GiB, since they cannot go back.
_PLACEHOLDER_SIZES = {0x7FFFFFFF, 0x7FFFF000, 0x80000000, _UNKNOWN_SIZE}
# Beside the samples: markers, loops, tempo, and where each channel is heard.
_WAV_CHUNKS = {b"fmt ", b"fact", b"data", b"cue ", b"smpl", b"inst", b"acid", b"chna"}
_AIFF_CHUNKS = {b"FVER", b"COMM", b"SSND", b"MARK", b"INST", b"CHAN"}
_PADDING = {b"JUNK", b"junk", b"PAD ", b"FLLR", b"ds64"}
_NAMES = {
    **{b"IART": "Artist", b"INAM": "Title", b"ISFT": "Program", b"ICRD": "Date"},
    **{b"ICMT": "Comment", b"ICOP": "Copyright", b"IENG": "Engineer", b"IDIT": "Date"},
    **{b"NAME": "Title", b"AUTH": "Author", b"ANNO": "Comment", b"(c) ": "Copyright"},
    **{b"bext": "Broadcast description", b"_PMX": "XMP", b"strn": "Track name"},
}


class Chunk(NamedTuple):
    kind: bytes
    start: int
    size: int


def scrub_wav(source: Source, target: IO[bytes], nesting: Nesting) -> None:
    chunks = list(_chunks(source, "little"))
    places_sounds = any(chunk.kind == b"chna" for chunk in chunks)
    kept = []
    for chunk in chunks:
        names_markers = chunk.kind == b"LIST" and source.peek(chunk.start, 4) == b"adtl"
        if chunk.kind == b"axml" and places_sounds:
            nesting.left("Description of spatial audio")
        elif chunk.kind not in _WAV_CHUNKS and not names_markers:
            report_chunk(source, chunk, nesting)
            continue
        kept.append(chunk)
    layout, samples = _essentials(kept, b"fmt ", b"data", least=1)
    total = 4 + sum(8 + chunk.size + chunk.size % 2 for chunk in kept)
    if total < _UNKNOWN_SIZE:
        target.write(struct.pack("<4sI4s", b"RIFF", total, b"WAVE"))
    else:
        frames = samples.size // max(1, int.from_bytes(source.read(layout.start + 12, 2), "little"))
        target.write(struct.pack("<4sI4s", b"RF64", _UNKNOWN_SIZE, b"WAVE"))
        target.write(struct.pack("<4sI3QI", b"ds64", 28, total + 36, samples.size, frames, 0))
    for chunk in kept:
        is_in_ds64 = chunk is samples and total >= _UNKNOWN_SIZE
        target.write(struct.pack("<4sI", chunk.kind, _UNKNOWN_SIZE if is_in_ds64 else chunk.size))
        # A sampler's chunk opens with its maker and model.
        blank = min(8, chunk.size) if chunk.kind == b"smpl" else 0
        target.write(bytes(blank))
        source.copy(chunk.start + blank, chunk.size - blank, target)
        target.write(bytes(chunk.size % 2))


def scrub_aiff(source: Source, target: IO[bytes], nesting: Nesting) -> None:
    kept = []
    for chunk in _chunks(source, "big"):
        if chunk.kind in _AIFF_CHUNKS:
            kept.append(chunk)
        else:
            report_chunk(source, chunk, nesting)
    _essentials(kept, b"COMM", b"SSND", least=9)
    total = 4 + sum(8 + chunk.size + chunk.size % 2 for chunk in kept)
    target.write(struct.pack(">4sI4s", b"FORM", total, source.read(8, 4)))
    for chunk in kept:
        target.write(struct.pack(">4sI", chunk.kind, chunk.size))
        source.copy(chunk.start, chunk.size, target)
        target.write(bytes(chunk.size % 2))


def report_chunk(source: Source, chunk: Chunk, nesting: Nesting) -> None:
    body = source.peek(chunk.start, min(chunk.size, 65536))
    if body.startswith(b"ID3"):
        report_id3(body, nesting)
    elif chunk.kind == b"LIST" and body.startswith(b"INFO"):
        position = 4
        while position + 8 <= len(body):
            kind, size = struct.unpack_from("<4sI", body, position)
            nesting.removed(_name(kind), legible(body[position + 8 : position + 8 + size]))
            position += 8 + size + size % 2
    elif chunk.kind not in _PADDING or legible(body):
        nesting.removed(_name(chunk.kind), legible(body))


def _name(kind: bytes) -> str:
    return _NAMES.get(kind) or f"Tag {kind.decode('latin-1').strip()}"


def _essentials(kept: list[Chunk], layout: bytes, samples: bytes, *, least: int) -> list[Chunk]:
    by_kind = {chunk.kind: chunk for chunk in reversed(kept)}
    if samples not in by_kind:
        raise DocumentError(CUT_SHORT)
    if layout not in by_kind:
        raise DocumentError(DAMAGED)
    if by_kind[samples].size < least:
        raise DocumentError(EMPTY)
    return [by_kind[layout], by_kind[samples]]


def _chunks(source: Source, order: Literal["little", "big"]) -> Iterator[Chunk]:
    position, long_size = 12, 0
    declared_end = 8 + int.from_bytes(source.read(4, 4), order)
    while len(head := source.peek(position, 8)) == 8:
        kind, size, start = head[:4], int.from_bytes(head[4:], order), position + 8
        if not all(32 <= letter < 127 for letter in kind):
            return
        if kind == b"ds64":
            long_size = int.from_bytes(source.read(start + 8, 8), order)
        if kind in (b"data", b"SSND"):
            rest = source.size - start
            never_filled_in = size in _PLACEHOLDER_SIZES and (size > rest or size == _UNKNOWN_SIZE)
            if long_size:
                size = long_size
            elif never_filled_in or (size == 0 and declared_end <= start):
                size = rest
            if size > rest:
                raise DocumentError(CUT_SHORT)
        elif start + size > source.size:
            return
        yield Chunk(kind, start, size)
        # Some writers forget the byte that pads a chunk to an even length.
        position = start + size + (size % 2 and not source.peek(start + size, 1).isalpha())
