"""What stays in the index: the tracks that play, without names or times."""

from datetime import UTC, datetime, timedelta

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.mp4.boxes import Box, read_boxes, write_boxes
from blindgrade.documents.scrubbing.recordings.mp4.tags import report_box, scrub_user_data
from blindgrade.documents.scrubbing.recordings.source import EMPTY, PROTECTED, legible

_MAIN_TRACKS = {b"vide", b"soun"}
_PLAYED_TRACKS = {*_MAIN_TRACKS, b"auxv", b"text", b"sbtl", b"subt", b"subp", b"clcp"}
_PLAYED_BOXES = {
    b"moov": {b"mvhd", b"trak", b"udta"},
    b"trak": {b"tkhd", b"tapt", b"edts", b"tref", b"trgr", b"mdia"},
    b"mdia": {b"mdhd", b"elng", b"hdlr", b"minf"},
}
_NEVER_PLAYED = {b"udta", b"meta", b"uuid", b"free", b"skip"}
_ENCRYPTED = {b"encv", b"enca", b"drms", b"drmi", b"aavd"}
_SPHERICAL = bytes.fromhex("ffcc8263f8554a938814587a02521fdd")
# ffmpeg tells these two codings by the compressor's name.
_NEEDED_COMPRESSORS = (b"Planar Y'CbCr", b"Sorenson H263")
_EPOCH = datetime(1904, 1, 1, tzinfo=UTC)


def scrub_movie(movie: Box, nesting: Nesting) -> None:
    for track in movie.all(b"trak"):
        if _handler(track) not in _PLAYED_TRACKS:
            what = "Timecode track" if _handler(track) == b"tmcd" else "Track of data"
            nesting.removed(what, legible(track.at(b"mdia", b"hdlr").body[24:]))
            movie.children.remove(track)
    tracks = movie.all(b"trak")
    if not any(_handler(track) in _MAIN_TRACKS for track in tracks):
        raise DocumentError(EMPTY)
    numbers = {_number(track) for track in tracks}
    for track in tracks:
        _check_is_self_contained(track)
        _scrub_descriptions(track, nesting)
        for references in track.all(b"tref"):
            references.body = _only_references_to(numbers, references.body)
    for box in movie.all(b"udta"):
        box.body = scrub_user_data(box.body, nesting)
    _scrub_children(movie, nesting)


def _handler(track: Box) -> bytes:
    return track.at(b"mdia", b"hdlr").body[8:12]


def _number(track: Box) -> bytes:
    header = track.at(b"tkhd").body
    return header[20:24] if header[0] else header[12:16]


def _only_references_to(numbers: set[bytes], body: bytes) -> bytes:
    boxes = read_boxes(body, ())
    for box in boxes:
        listed = (box.body[start : start + 4] for start in range(0, len(box.body), 4))
        box.body = b"".join(number for number in listed if number in numbers)
    return write_boxes([box for box in boxes if box.body])


def _check_is_self_contained(track: Box) -> None:
    for information in track.at(b"mdia", b"minf").all(b"dinf"):
        for references in read_boxes(information.body, ()):
            places = read_boxes(references.body[8:], ()) if references.kind == b"dref" else []
            if any(len(place.body) > 4 and not place.body[3] & 1 for place in places):
                raise DocumentError("The movie only refers to other files. Export it as one file.")


def _scrub_descriptions(track: Box, nesting: Nesting) -> None:
    box = track.at(b"mdia", b"minf", b"stbl", b"stsd")
    entries = read_boxes(box.body[8:], ())
    if any(entry.kind in _ENCRYPTED for entry in entries):
        raise DocumentError(PROTECTED)
    if _handler(track) not in {*_MAIN_TRACKS, b"auxv"}:
        return
    for entry in entries:
        vendor, compressor = slice(12, 16), slice(42, 74)
        body = bytearray(entry.body)
        has_name = _handler(track) != b"soun" and not body.startswith(_NEEDED_COMPRESSORS, 43)
        for place in (vendor, compressor) if has_name else (vendor,):
            if name := legible(bytes(body[place])):
                nesting.removed("Encoder", name)
            body[place] = bytes(len(body[place]))
        entry.body = bytes(body)
    box.body = box.body[:8] + write_boxes(entries)


def _scrub_children(parent: Box, nesting: Nesting) -> None:
    played = _PLAYED_BOXES.get(parent.kind)
    kept = []
    for box in parent.children:
        if box.kind == b"uuid" and box.body.startswith(_SPHERICAL):
            nesting.left("Description of 360° video", legible(box.body[16:]))
        elif box.kind in _NEVER_PLAYED if played is None else box.kind not in played:
            report_box(box, nesting)
            continue
        elif box.kind in (b"mvhd", b"tkhd", b"mdhd"):
            box.body = _without_times(box.body, nesting)
        elif box.kind == b"hdlr":
            if name := legible(box.body[24:]):
                nesting.removed("Handler's name", name)
            box.body = box.body[:12] + bytes(13)
        _scrub_children(box, nesting)
        if box.body or box.children:
            kept.append(box)
    parent.children = kept


def _without_times(header: bytes, nesting: Nesting) -> bytes:
    width = 8 if header[0] else 4
    if seconds := int.from_bytes(header[4 : 4 + width]):
        time = _EPOCH + timedelta(seconds=min(seconds, 1 << 33))
        nesting.removed("Creation time", f"{time:%Y-%m-%d %H:%M:%S}")
    return header[:4] + bytes(2 * width) + header[4 + 2 * width :]
