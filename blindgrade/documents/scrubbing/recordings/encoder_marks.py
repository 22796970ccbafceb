"""The names that encoders write inside coded streams, in places that decoders skip."""

import re
from typing import IO

from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.source import BLOCK_BYTES

_LONGEST = 8192
_X264 = bytes.fromhex("dc45e9bde6d948b7962cd820d923eeef")
_X265 = bytes.fromhex("2ca2de09b51747dbbb55a4fe7fc2fc4e")
_MPEG4_USER_DATA = b"\0\0\1\xb2"
# Each is too long to occur in coded data by chance. A pattern that starts with a literal is quick.
_MARKS = [
    re.compile(re.escape(_X264) + rb"x264[ -~]{0,8000}"),
    re.compile(re.escape(_X265) + rb"x265[ -~]{0,8000}"),
    re.compile(rb"Lavc\d\d\.\d{1,3}\.\d{1,3}"),
    re.compile(rb"LAME3\.(?:100|9\d[.UrA\xaa ]\d?)"),
    re.compile(rb"\xb2(?:XviD\d{4}|DivX\d{3})"),
]
# Decoders work around the faults of older versions, which they know by these marks.
_FIRST_SOUND_X264 = 151
_FIRST_SOUND_LAVC = 58


def blank_encoder_marks(file: IO[bytes], nesting: Nesting, *, is_mp4: bool = False) -> None:
    """Overwrite each with spaces, so that no size or offset changes."""
    size = file.seek(0, 2)
    for start in range(0, size, BLOCK_BYTES):
        before = min(start, len(_MPEG4_USER_DATA))
        file.seek(start - before)
        block = file.read(before + BLOCK_BYTES + _LONGEST)
        for mark in (mark for pattern in _MARKS for mark in pattern.finditer(block, before)):
            if mark.start() >= before + BLOCK_BYTES:
                continue
            needed = _needed_bytes(mark, is_mp4=is_mp4)
            if needed:
                nesting.left("Encoder's version, which decoders read", _name(mark[0][:needed]))
            if mark[0][needed:].strip():
                nesting.removed("Encoder", _name(mark[0]))
                file.seek(start - before + mark.start() + needed)
                file.write(b" " * (len(mark[0]) - needed))
    file.seek(size)


def _needed_bytes(mark: re.Match[bytes], *, is_mp4: bool) -> int:
    text = mark[0]
    if old := re.match(rb"x264 - core (\d+)", text.removeprefix(_X264)):
        return len(_X264) + old.end() if int(old[1]) < _FIRST_SOUND_X264 else 0
    if text.startswith(b"Lavc") and mark.string.endswith(_MPEG4_USER_DATA, 0, mark.start()):
        # Outside MP4, a stream with no mark may be taken for Xvid's and decoded differently.
        return 0 if is_mp4 and int(text[4:6]) >= _FIRST_SOUND_LAVC else len(text)
    return len(text) if text.startswith(b"\xb2") else 0


def _name(mark: bytes) -> str:
    text = mark.removeprefix(_X264).removeprefix(_X265).decode("ascii", errors="ignore")
    return text.partition(" - H.26")[0].strip()[:80]
