"""Ogg: each stream gets a new comment packet and a plain serial number. Its timing is copied."""

import struct
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings import flac
from blindgrade.documents.scrubbing.recordings.source import (
    CUT_SHORT,
    DAMAGED,
    MOST_HEADER_BYTES,
    Source,
)
from blindgrade.documents.scrubbing.recordings.vorbis_comments import scrub_comments

_CONTINUED, _FIRST = 1, 2
_FULL = 255
_FLAC, _SKELETON = b"\x7fFLAC", b"fishead\0"
# By how a stream begins: what stands before its comments, and after them.
_AROUND_COMMENTS = {
    b"\1vorbis": (b"\3vorbis", b"\1"),
    b"OpusHead": (b"OpusTags", b""),
    b"\x80theora": (b"\x81theora", b""),
    b"Speex   ": (b"", b""),
}
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class _Page(NamedTuple):
    flags: int
    granule: int
    lacing: bytes
    body: bytes


def scrub_ogg(source: Source, target: IO[bytes], nesting: Nesting) -> None:
    streams: dict[int, _Stream] = {}
    count, has_content = 0, False
    for serial, page in _pages(source):
        if page.flags & _FIRST:
            count += not page.body.startswith(_SKELETON)
            streams[serial] = _Stream(count, page, target, nesting)
        else:
            streams[serial].add(page)
            has_content |= page.granule > 0
    if not has_content:
        raise DocumentError(CUT_SHORT)


def _pages(source: Source) -> Iterator[tuple[int, _Page]]:
    position = 0
    while source.peek(position, 4) == b"OggS":
        flags, granule, serial, count = struct.unpack("<5xBqI8xB", source.read(position, 27))
        lacing = source.read(position + 27, count)
        yield serial, _Page(flags, granule, lacing, source.read(position + 27 + count, sum(lacing)))
        position += 27 + count + sum(lacing)
    # What follows the last page is a tag, unless there are more pages beyond it.
    if b"OggS" in source.peek(position, 1 << 17):
        raise DocumentError(DAMAGED)


class _Stream:
    def __init__(self, serial: int, first: _Page, target: IO[bytes], nesting: Nesting) -> None:
        self._serial, self._target, self._nesting = serial, target, nesting
        self._written = 0
        self._packets = [bytearray()]
        self._coding = next(filter(first.body.startswith, [*_AROUND_COMMENTS, _FLAC]), None)
        self._is_dropped = first.body.startswith(_SKELETON)
        if self._is_dropped:
            nesting.removed("Ogg Skeleton")
            return
        if self._coding is None:
            nesting.left("Tags of a track of an unknown kind")
        self._write(first)

    def add(self, page: _Page) -> None:
        if self._is_dropped:
            return
        if self._coding is None:
            self._write(page)
            return
        position = 0
        for size in page.lacing:
            self._packets[-1] += page.body[position : position + size]
            position += size
            if size < _FULL:
                self._packets.append(bytearray())
        if len(self._packets[-1]) > MOST_HEADER_BYTES:
            raise DocumentError(DAMAGED)
        # Sound starts on a new page, so the packets up to the end of this one are all headers.
        if not self._packets[-1] and len(self._packets) > 1:
            packets, self._packets = self._packets[:-1], [bytearray()]
            for packet in packets:
                self._write_packet(self._scrub_header(bytes(packet)))

    def _scrub_header(self, packet: bytes) -> bytes:
        if self._coding is None:
            return packet
        if self._coding == _FLAC:
            last = packet[0] & flac.LAST_BLOCK
            self._coding = None if last else _FLAC
            body = flac.scrub_block(packet[0] - last, packet[4:], self._nesting)
            return flac.write_block(packet[0] if body else flac.PADDING | last, body)
        before, after = _AROUND_COMMENTS[self._coding]
        self._coding = None
        return before + scrub_comments(packet[len(before) :], self._nesting) + after

    def _write_packet(self, packet: bytes) -> None:
        lacing = bytes([_FULL]) * (len(packet) // _FULL) + bytes([len(packet) % _FULL])
        for start in range(0, len(lacing), _FULL):
            part = lacing[start : start + _FULL]
            body = packet[start * _FULL : start * _FULL + sum(part)]
            granule = -1 if part[-1] == _FULL else 0
            self._write(_Page(_CONTINUED if start else 0, granule, part, body))

    def _write(self, page: _Page) -> None:
        head = struct.pack("<4sxBqII", b"OggS", *page[:2], self._serial, self._written)
        rest = bytes([len(page.lacing)]) + page.lacing + page.body
        self._target.write(head + _checksum(head + bytes(4) + rest) + rest)
        self._written += 1


def _checksum(page: bytes) -> bytes:
    """Ogg's CRC is zlib's with the bits in the other order, and without the inversions."""
    crc = zlib.crc32(page.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return crc.to_bytes(4).translate(_MIRRORED)
