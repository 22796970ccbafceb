"""Matroska's elements: an id and a size, each of which begins with its own length."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.recordings.source import CUT_SHORT, DAMAGED, Source


class Id(IntEnum):
    SEGMENT = 0x18538067
    VOID = 0xEC
    CHECKSUM = 0xBF

    SEEK_HEAD = 0x114D9B74
    SEEK = 0x4DBB
    SEEK_ID = 0x53AB
    SEEK_POSITION = 0x53AC

    INFO = 0x1549A966
    TIMESTAMP_SCALE = 0x2AD7B1
    DURATION = 0x4489
    TITLE = 0x7BA9
    DATE = 0x4461
    MUXING_APP = 0x4D80
    WRITING_APP = 0x5741

    TRACKS = 0x1654AE6B
    TRACK = 0xAE
    TRACK_NUMBER = 0xD7
    TRACK_UID = 0x73C5
    TRACK_TYPE = 0x83
    TRACK_NAME = 0x536E
    CODEC_ID = 0x86
    CODEC_PRIVATE = 0x63A2
    CODEC_NAME = 0x258688
    ATTACHMENT_LINK = 0x7446
    CONTENT_ENCODINGS = 0x6D80
    CONTENT_ENCRYPTION = 0x5035

    CHAPTERS = 0x1043A770
    EDITION = 0x45B9
    EDITION_UID = 0x45BC
    CHAPTER = 0xB6
    CHAPTER_UID = 0x73C4
    CHAPTER_TRACK = 0x8F

    ATTACHMENTS = 0x1941A469
    FILE = 0x61A7
    FILE_NAME = 0x466E
    FILE_TYPE = 0x4660
    FILE_DATA = 0x465C
    FILE_UID = 0x46AE

    TAGS = 0x1254C367
    TAG = 0x7373
    SIMPLE_TAG = 0x67C8
    TAG_NAME = 0x45A3
    TAG_STRING = 0x4487

    CLUSTER = 0x1F43B675
    TIMESTAMP = 0xE7
    SIMPLE_BLOCK = 0xA3
    BLOCK_GROUP = 0xA0
    BLOCK = 0xA1

    CUES = 0x1C53BB6B
    CUE = 0xBB
    CUE_TIME = 0xB3
    CUE_PLACE = 0xB7
    CUE_TRACK = 0xF7
    CUE_CLUSTER = 0xF1
    CUE_DURATION = 0xB2


class Span(NamedTuple):
    id: int
    start: int
    body: int
    end: int


def spans(source: Source, position: int, end: int) -> Iterator[Span]:
    while position < end:
        span = span_at(source, position)
        if span.end > end:
            raise DocumentError(DAMAGED)
        yield span
        position = span.end


def span_at(source: Source, start: int) -> Span:
    kind, body, size = _head(source, start)
    end = source.size if size is None else body + size
    if size is None and kind == Id.CLUSTER:
        # A live recorder cannot know a cluster's size. It ends at the next id of four bytes.
        end = body
        while end < source.size and (child := _head(source, end))[0] < 1 << 24:
            end = child[1] + (child[2] or 0)
    if end > source.size:
        raise DocumentError(CUT_SHORT)
    return Span(kind, start, body, end)


def children(data: bytes, *kinds: int) -> Iterator[tuple[int, bytes]]:
    """Those of these kinds, or else all but padding and checksums."""
    position = 0
    while position < len(data):
        kind, length, size = _parse_head(data[position : position + 12])
        body, position = position + length, position + length + (size or 0)
        if position > len(data):
            raise DocumentError(DAMAGED)
        if kind in kinds or not (kinds or kind in (Id.VOID, Id.CHECKSUM)):
            yield kind, data[body:position]


def element(kind: int, body: bytes | int) -> bytes:
    if isinstance(body, int):
        body = body.to_bytes(max(1, (body.bit_length() + 7) // 8))
    return head(kind, len(body)) + body


def head(kind: int, size: int, *, width: int = 0) -> bytes:
    # A size of all ones would mean "unknown".
    width = width or ((size + 1).bit_length() + 6) // 7
    return kind.to_bytes((kind.bit_length() + 7) // 8) + (size | 1 << 7 * width).to_bytes(width)


def read_number(data: bytes) -> tuple[int, int]:
    """A number of varying width, and that width."""
    width = 9 - data[0].bit_length()
    if width > 8:
        raise DocumentError(DAMAGED)
    return int.from_bytes(data[:width]) & (1 << 7 * width) - 1, width


def _head(source: Source, start: int) -> tuple[int, int, int | None]:
    # The filling makes a head that has lost its end reach beyond the file.
    kind, length, size = _parse_head(source.peek(start, 12).ljust(12, b"\x81"))
    return kind, start + length, size


def _parse_head(data: bytes) -> tuple[int, int, int | None]:
    _, id_width = read_number(data)
    size, width = read_number(data[id_width:])
    is_unknown = size == (1 << 7 * width) - 1
    return int.from_bytes(data[:id_width]), id_width + width, None if is_unknown else size
