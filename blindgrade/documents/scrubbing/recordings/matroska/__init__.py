"""Matroska and WebM: new headers and a new index around the same blocks.

Copying through ffmpeg would move Opus sound against the pictures by its coding delay.
"""

from typing import IO

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.encoder_marks import blank_encoder_marks
from blindgrade.documents.scrubbing.recordings.matroska import ebml, headers
from blindgrade.documents.scrubbing.recordings.matroska.ebml import Id, Span, children, element
from blindgrade.documents.scrubbing.recordings.source import CUT_SHORT, DAMAGED, Source

_SECTIONS = (Id.INFO, Id.TRACKS, Id.CHAPTERS, Id.ATTACHMENTS, Id.CUES)


def scrub_matroska(source: Source, target: IO[bytes], nesting: Nesting) -> None:
    opening = ebml.span_at(source, 0)
    segment = ebml.span_at(source, opening.end)
    while segment.id == Id.VOID:
        segment = ebml.span_at(source, segment.end)
    if segment.id != Id.SEGMENT:
        raise DocumentError(DAMAGED)
    if segment.end < source.size:
        nesting.removed("Data after the recording's end")
    found: dict[int, bytes] = {}
    clusters = []
    for span in ebml.spans(source, segment.body, segment.end):
        if span.id == Id.CLUSTER:
            clusters.append(span)
        elif span.id == Id.TAGS:
            headers.report_tags(source.read(span.body, span.end - span.body), nesting)
        elif span.id in _SECTIONS and span.id not in found:
            found[span.id] = source.read(span.body, span.end - span.body)
    if not clusters:
        raise DocumentError(CUT_SHORT)

    tracks, dropped = headers.scrub_tracks(found[Id.TRACKS], nesting)
    sections = {
        Id.INFO: headers.scrub_info(found[Id.INFO], nesting),
        Id.TRACKS: tracks,
        Id.CHAPTERS: headers.scrub_chapters(found.get(Id.CHAPTERS, b"")),
        Id.ATTACHMENTS: headers.scrub_attachments(found.get(Id.ATTACHMENTS, b""), nesting),
    }
    source.copy(0, opening.end, target)
    target.write(ebml.head(Id.SEGMENT, 0, width=8))
    origin = target.tell()
    # Room for the list of sections, which can be written only when their places are known.
    room = len(_seek_head(dict.fromkeys(_SECTIONS, 0))) + 2
    target.write(bytes(room))
    places, moved = {}, {}
    for kind, body in sections.items():
        if body:
            places[kind] = target.tell() - origin
            target.write(element(kind, body))
    for cluster in clusters:
        moved[cluster.start - segment.body] = target.tell() - origin
        _copy_cluster(source, cluster, dropped, target)
    if cues := _move_cues(found.get(Id.CUES, b""), moved, dropped):
        places[Id.CUES] = target.tell() - origin
        target.write(element(Id.CUES, cues))
    size, listed = target.tell() - origin, _seek_head(places)
    target.seek(opening.end)
    target.write(ebml.head(Id.SEGMENT, size, width=8) + listed)
    target.write(ebml.head(Id.VOID, room - len(listed) - 2))
    blank_encoder_marks(target, nesting)


def _seek_head(places: dict[Id, int]) -> bytes:
    entries = (
        element(Id.SEEK_ID, kind) + element(Id.SEEK_POSITION, place.to_bytes(8))
        for kind, place in places.items()
    )
    return element(Id.SEEK_HEAD, b"".join(element(Id.SEEK, entry) for entry in entries))


def _copy_cluster(source: Source, cluster: Span, dropped: set[int], target: IO[bytes]) -> None:
    kept = [
        span
        for span in ebml.spans(source, cluster.body, cluster.end)
        if span.id == Id.TIMESTAMP
        or (span.id in (Id.SIMPLE_BLOCK, Id.BLOCK_GROUP) and _track(source, span) not in dropped)
    ]
    target.write(ebml.head(Id.CLUSTER, sum(span.end - span.start for span in kept)))
    for span in kept:
        source.copy(span.start, span.end - span.start, target)


def _track(source: Source, block: Span) -> int:
    if block.id == Id.BLOCK_GROUP:
        block = {span.id: span for span in ebml.spans(source, block.body, block.end)}[Id.BLOCK]
    return ebml.read_number(source.peek(block.body, 8))[0]


def _move_cues(cues: bytes, moved: dict[int, int], dropped: set[int]) -> bytes:
    points = []
    for _, cue in children(cues, Id.CUE):
        places = b""
        for _, place in children(cue, Id.CUE_PLACE):
            fields = children(place, Id.CUE_TRACK, Id.CUE_CLUSTER, Id.CUE_DURATION)
            numbers = {kind: int.from_bytes(body) for kind, body in fields}
            if numbers.get(Id.CUE_CLUSTER) in moved and numbers.get(Id.CUE_TRACK) not in dropped:
                numbers[Id.CUE_CLUSTER] = moved[numbers[Id.CUE_CLUSTER]]
                places += element(Id.CUE_PLACE, b"".join(element(*n) for n in numbers.items()))
        if places:
            time = dict(children(cue))[Id.CUE_TIME]
            points.append(element(Id.CUE, element(Id.CUE_TIME, time) + places))
    return b"".join(points)
