"""MP3 and raw AAC, which are frames one after another with no container."""

import re
from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import IO

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.encoder_marks import blank_encoder_marks
from blindgrade.documents.scrubbing.recordings.id3 import (
    end_before_tags,
    length_of_id3,
    report_id3,
    scrub_id3,
)
from blindgrade.documents.scrubbing.recordings.source import CUT_SHORT, DAMAGED, Source

# Kilobits a second, by whether it is MPEG-1, and by layer.
_BIT_RATES = {
    (True, 1): range(0, 449, 32),
    (True, 2): (0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),
    (True, 3): (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    (False, 1): (0, 32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256),
    (False, 2): (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    (False, 3): (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}
_FARTHEST_BACK = 511
# Players trust the gapless timing only after a name that they know.
_NEUTRAL_ENCODER = b"LAME".ljust(9, b"\0")


def scrub_frames(source: Source, target: IO[bytes], nesting: Nesting) -> None:
    start = length_of_id3(source, 0)
    target.write(scrub_id3(source.read(0, start), nesting))
    frames = _frames(source, start, end_before_tags(source, nesting), nesting)
    first = next(frames, None)
    if first is None:
        raise DocumentError(CUT_SHORT if source.size - start < 2048 else DAMAGED)
    if _layer(first) != 3:
        target.write(first)
        target.writelines(frames)
        blank_encoder_marks(target, nesting)
        return
    reservoir = _Reservoir(target, nesting)
    summary = first.find(b"Xing", 4, 42) + first.find(b"Info", 4, 42) + 1
    promised = 0
    if summary > 0:
        promised = int.from_bytes(first[summary + 8 : summary + 12]) * (first[summary + 7] & 1)
        target.write(_scrub_summary(first, summary, nesting))
    elif first[36:40] == b"VBRI":
        target.write(first)
    else:
        reservoir.add(first)
    count, last = 0, first
    for last in frames:
        reservoir.add(last)
        count += 1
    reservoir.flush(keep=0)
    # Editors leave a stale count, or half a frame. Both together mean that the end was lost.
    if count < promised - 1 and len(last) < _frame_length(last):
        raise DocumentError(CUT_SHORT)


def _layer(head: bytes) -> int:
    """AAC calls itself layer 4."""
    return 4 - (head[1] >> 1 & 3)


def _frame_length(head: bytes) -> int:
    """Zero where no frame begins."""
    if len(head) < 6 or head[0] != 0xFF or head[1] < 0xE0:
        return 0
    if head[1] & 0xF6 == 0xF0:
        length = int.from_bytes(head[3:6]) >> 5 & 0x1FFF
        return length if length > 7 else 0
    return _mpeg_frame_length(head[:3])


@cache
def _mpeg_frame_length(head: bytes) -> int:
    version, layer = head[1] >> 3 & 3, _layer(head)
    bit_rate, sample_rate, padding = head[2] >> 4, head[2] >> 2 & 3, head[2] >> 1 & 1
    if version == 1 or layer == 4 or bit_rate in (0, 15) or sample_rate == 3:
        return 0
    bits = 1000 * _BIT_RATES[version == 3, layer][bit_rate]
    hertz = (44100, 48000, 32000)[sample_rate] >> (2, 0, 1, 0)[version]
    if layer == 1:
        return 4 * (12 * bits // hertz + padding)
    return (72 if layer == 3 and version != 3 else 144) * bits // hertz + padding


def _frames(source: Source, position: int, end: int, nesting: Nesting) -> Iterator[bytes]:
    in_step = False
    while position < end:
        head = source.peek(position, 6)
        length = _frame_length(head)
        if length and (in_step or _is_run_of_frames(source, position, end)):
            yield source.peek(position, min(length, end - position))
            position, in_step = position + length, True
        elif tags := length_of_id3(source, position):
            # Files that were joined end to end keep each one's tag.
            report_id3(source.peek(position, min(tags, 65536)), nesting)
            position += tags
        else:
            ahead = source.peek(position + 1, 4096)
            found = re.search(rb"\xff|I(?:D3|D?\Z)", ahead)
            position, in_step = position + 1 + (found.start() if found else len(ahead)), False


def _is_run_of_frames(source: Source, position: int, end: int) -> bool:
    """Any two bytes may look like a frame's start. Four frames in a row are no accident."""
    kind = source.peek(position + 1, 1)[0] | 1
    for count in range(4):
        if count > 1 and position >= end:
            break
        head = source.peek(position, 6)
        if not _frame_length(head) or head[1] | 1 != kind:
            return False
        position += _frame_length(head)
    return True


def _scrub_summary(frame: bytes, start: int, nesting: Nesting) -> bytes:
    """The silent first frame: a table for seeking, then the LAME tag with the gapless timing."""
    flags = frame[start + 7]
    tag = start + 8 + sum(size for bit, size in enumerate((4, 4, 100, 4)) if flags >> bit & 1)
    old = frame[tag : tag + 36]
    if old[:9] != _NEUTRAL_ENCODER and any(old[:9]):
        nesting.removed("Encoder", old[:9].decode("latin-1").strip("\0 "))
    if len(old) < 36 or not old.startswith((b"LAME", b"Lavf", b"Lavc")):
        return frame[:tag].ljust(len(frame), b"\0")
    gain, timing, length = old[11:19], old[21:24], old[28:32]
    new = frame[:tag] + _NEUTRAL_ENCODER + bytes(2) + gain + bytes(2) + timing
    new += bytes(4) + length + bytes(2)
    return (new + _checksum(new).to_bytes(2)).ljust(len(frame), b"\0")


def _checksum(data: bytes) -> int:
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0xA001 if crc & 1 else 0)
    return crc


class _Reservoir:
    """Zeroes the bytes that no frame's sound uses, which LAME fills with its name.

    A frame's sound may begin in the frames before it, so the last few are held back.
    """

    def __init__(self, target: IO[bytes], nesting: Nesting) -> None:
        self._target, self._nesting = target, nesting
        self._held: deque[tuple[bytes, int]] = deque()
        self._original, self._used = bytearray(), bytearray()
        self._is_reported = False

    def add(self, frame: bytes) -> None:
        is_mpeg1, channels = frame[1] & 0x18 == 0x18, 1 if frame[3:4] >= b"\xc0" else 2
        side_start = 4 if frame[1] & 1 else 6
        side_end = side_start + ((17, 32) if is_mpeg1 else (9, 17))[channels - 1]
        if _layer(frame) != 3 or len(frame) < side_end:
            self._held.append((frame, 0))
            self.flush(keep=_FARTHEST_BACK)
            return
        side, bits = int.from_bytes(frame[side_start:side_end]), 8 * (side_end - side_start)
        back = side >> bits - (9 if is_mpeg1 else 8)
        # Each granule of each channel ends the side information, and opens with its length.
        width, granules = (59, 2 * channels) if is_mpeg1 else (63, channels)
        length = sum(side >> width * count - 12 & 0xFFF for count in range(1, granules + 1))
        start = len(self._original) - back
        used = slice(max(start, 0), max(start + (length + 7) // 8, 0))
        self._original += frame[side_end:]
        self._used += bytes(len(frame) - side_end)
        self._used[used] = self._original[used]
        self._held.append((frame[:side_end], len(frame) - side_end))
        self.flush(keep=_FARTHEST_BACK)

    def flush(self, *, keep: int) -> None:
        while self._held and len(self._used) - self._held[0][1] >= keep:
            head, size = self._held.popleft()
            if not self._is_reported and (name := re.search(rb"LAME3[.\d]+", self._original)):
                self._nesting.removed("Encoder", name[0].decode())
                self._is_reported = True
            self._target.write(head + self._used[:size])
            del self._original[:size], self._used[:size]
