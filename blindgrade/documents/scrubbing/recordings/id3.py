"""ID3 and APE tags, which stand before and after a stream of frames."""

import re
from collections.abc import Iterator

from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.source import Source, legible

_HEADER = re.compile(rb"ID3[\x02-\x04]..[\x00-\x7f]{4}", re.DOTALL)
_ENCODINGS = ("latin-1", "utf-16", "utf-16-be", "utf-8")
_NAMES = {
    **dict.fromkeys((b"TIT2", b"TT2"), "Title"),
    **dict.fromkeys((b"TPE1", b"TPE2", b"TP1", b"TP2"), "Artist"),
    **dict.fromkeys((b"TSSE", b"TENC", b"TSS", b"TEN"), "Encoder"),
    **dict.fromkeys((b"TDRC", b"TYER", b"TYE"), "Date"),
    **dict.fromkeys((b"COMM", b"COM"), "Comment"),
    **{b"TALB": "Album", b"TCOM": "Composer", b"TCOP": "Copyright", b"USLT": "Lyrics"},
}


def length_of_id3(source: Source, start: int) -> int:
    """Of all the tags that follow one another from `start`."""
    position = start
    while _HEADER.match(head := source.peek(position, 10)):
        position += _tag_length(head)
    return position - start


def scrub_id3(tags: bytes, nesting: Nesting) -> bytes:
    """One new tag with the cover, the chapters and the gapless timing, if there were any."""
    kept = b""
    for version, kind, body in _frames_of_tags(tags):
        if kind in (b"APIC", b"PIC"):
            kept += _cover(kind, body, nesting)
        elif kind in (b"CHAP", b"CTOC"):
            kept += _chapter(version, kind, body, nesting)
        elif kind in (b"COMM", b"COM") and (text := _text(kind, body)).startswith("iTunSMPB"):
            timing = "".join(re.findall(r" [0-9A-Fa-f]{8,16}", text))
            kept += _frame(b"COMM", b"\0engiTunSMPB\0" + timing.encode())
        else:
            _report(kind, body, nesting)
    size = bytes(len(kept) >> shift & 0x7F for shift in (21, 14, 7, 0))
    return b"ID3\3\0\0" + size + kept if kept else b""


def report_id3(tags: bytes, nesting: Nesting) -> None:
    for _, kind, body in _frames_of_tags(tags):
        _report(kind, body, nesting)


def end_before_tags(source: Source, nesting: Nesting) -> int:
    """Where the sound ends."""
    end = source.size
    while True:
        tail = source.peek(end - 32, 32)
        if tail.startswith(b"APETAGEX"):
            has_header = tail[23] & 0x80
            what, size = "APE tag", int.from_bytes(tail[12:16], "little") + 32 * bool(has_header)
        elif tail.endswith(b"LYRICS200") and tail[-15:-9].isdigit():
            what, size = "Lyrics", int(tail[-15:-9]) + 15
        elif tail[-10:-7] == b"3DI" and _HEADER.match(b"ID3" + tail[-7:]):
            what, size = "ID3 tag", 20 + _seven_bit(tail[-4:])
        elif source.peek(end - 128, 3) == b"TAG":
            what, size = "ID3v1 tag", 355 if source.peek(end - 355, 4) == b"TAG+" else 128
        else:
            return end
        if not 0 < size <= end:
            return end
        end -= size
        nesting.removed(what, legible(source.peek(end, min(size, 8192))).removeprefix("TAG"))


def _seven_bit(data: bytes) -> int:
    return sum(byte << 7 * place for place, byte in enumerate(reversed(data)))


def _tag_length(head: bytes) -> int:
    return 10 + _seven_bit(head[6:10]) + (10 if head[3] == 4 and head[5] & 0x10 else 0)


def _frames_of_tags(tags: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    position = 0
    while _HEADER.match(head := tags[position : position + 10]):
        version, flags = head[3], head[5]
        body = tags[position + 10 : position + _tag_length(head)]
        position += _tag_length(head)
        if flags & 0x80 and version < 4:
            body = body.replace(b"\xff\0", b"\xff")
        if flags & 0x40 and version > 2:
            body = body[_seven_bit(body[:4]) if version == 4 else 4 + int.from_bytes(body[:4]) :]
        yield from ((version, *frame) for frame in _frames(body, version))


def _frames(data: bytes, version: int) -> Iterator[tuple[bytes, bytes]]:
    width, head_size = (3, 6) if version == 2 else (4, 10)
    position = 0
    while len(head := data[position : position + head_size]) == head_size and head[:3].isalnum():
        size = (_seven_bit if version == 4 else int.from_bytes)(head[width : 2 * width])
        body = data[position + head_size : position + head_size + size]
        position += head_size + size
        flags = head[9] if version > 2 else 0
        if version == 4 and flags & 0x02:
            body = body.replace(b"\xff\0", b"\xff")
        if version == 4 and flags & 0x01:
            body = body[4:]
        is_packed = flags & (0x4C if version == 4 else 0xE0)
        yield head[:width], b"" if is_packed else body


def _frame(kind: bytes, body: bytes) -> bytes:
    return kind + len(body).to_bytes(4) + bytes(2) + body


def _text(kind: bytes, body: bytes) -> str:
    if not body or body[0] > 3 or not kind.startswith((b"T", b"COM", b"USLT")):
        return legible(body)
    text = body[1 if kind.startswith(b"T") else 4 :].decode(_ENCODINGS[body[0]], errors="replace")
    return text.replace("\ufeff", "").replace("\0", " ").strip()


def _report(kind: bytes, body: bytes, nesting: Nesting) -> None:
    nesting.removed(_NAMES.get(kind) or f"Tag {kind.decode('latin-1')}", _text(kind, body)[:200])


def _cover(kind: bytes, body: bytes, nesting: Nesting) -> bytes:
    picture = re.search(rb"(\xff\xd8\xff)|\x89PNG\r\n", body)
    if picture is None:
        nesting.removed("Cover picture")
        return b""
    start = 4 if kind == b"PIC" else body.index(0, 1) + 1
    if description := _text(b"TXXX", body[:1] + body[start + 1 : picture.start()]):
        nesting.removed("Cover picture's description", description)
    media_type = b"image/jpeg" if picture[1] else b"image/png"
    scrubbed = nesting.scrub(body[picture.start() :], name="cover picture")
    return _frame(b"APIC", b"\0" + media_type + b"\0" + body[start : start + 1] + b"\0" + scrubbed)


def _chapter(version: int, kind: bytes, body: bytes, nesting: Nesting) -> bytes:
    """Byte offsets would no longer hold, so players are told to go by the times."""
    if not body:
        return b""
    end = body.index(0) + 1
    if kind == b"CHAP":
        kept, end = body[: end + 8] + b"\xff" * 8, end + 16
    else:
        entries, end = body[end + 1], end + 2
        for _ in range(entries):
            end = body.index(0, end) + 1
        kept = body[:end]
    for inner, content in _frames(body[end:], version):
        if inner == b"TIT2":
            kept += _frame(inner, b"\1\xff\xfe" + _text(inner, content).encode("utf-16-le"))
        else:
            _report(inner, content, nesting)
    return _frame(kind, kept)
