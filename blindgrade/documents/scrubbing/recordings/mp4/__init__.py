"""MP4 and QuickTime: a new index, followed by only those samples that it names."""

import struct
from typing import IO

import numpy as np

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.ffmpeg import run_ffmpeg
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.encoder_marks import blank_encoder_marks
from blindgrade.documents.scrubbing.recordings.mp4.boxes import Box, read_boxes, write_boxes
from blindgrade.documents.scrubbing.recordings.mp4.movie import scrub_movie
from blindgrade.documents.scrubbing.recordings.mp4.samples import Layout
from blindgrade.documents.scrubbing.recordings.mp4.tags import report_box
from blindgrade.documents.scrubbing.recordings.source import CUT_SHORT, Source

_STRUCTURE = {b"ftyp", b"moov", b"mdat", b"moof", b"mfra", b"sidx", b"styp"}
# The list of brands differs from one program to the next.
_QUICKTIME = b"qt  \0\0\0\0qt  "
_SOUND = b"M4A \0\0\0\0M4A mp42isom"
_GENERAL = b"mp42\0\0\0\0mp42isom"


def scrub_mp4(source: Source, target: IO[bytes], nesting: Nesting) -> None:
    brand = source.peek(8, 4) if source.peek(4, 4) == b"ftyp" else b"qt  "
    brands = {b"qt  ": _QUICKTIME, b"M4A ": _SOUND, b"M4B ": _SOUND}.get(brand, _GENERAL)
    movie, ends = _read_top_level(source, nesting)
    if not movie.all(b"mvex"):
        _rewrite(source, movie, ends, brands, target, nesting)
        return
    # A recording in fragments has an index in each. ffmpeg gathers them into one.
    scrub_movie(movie, nesting)
    with source.on_disk() as (path, folder):
        run_ffmpeg(
            path,
            *("-map", "0:V?", "-map", "0:a?", "-map", "0:s?", "-c", "copy", "-copyinkf"),
            *("-strict", "experimental", "-f", "mov" if brands is _QUICKTIME else "mp4"),
            target=folder / "whole",
        )
        with (folder / "whole").open("rb") as file:
            whole = Source(file)
            # The tags that ffmpeg adds were never the author's, so they stay out of the record.
            unrecorded = Nesting(lambda inner, *_: inner)
            movie, ends = _read_top_level(whole, unrecorded)
            scrub_movie(movie, unrecorded)
            _rewrite(whole, movie, ends, brands, target, nesting)


def _read_top_level(source: Source, nesting: Nesting) -> tuple[Box, list[int]]:
    """The index, and the offset at which each box of the file ends."""
    movie, ends, position = None, [], 0
    while len(head := source.peek(position, 16)) >= 8:
        size, kind = struct.unpack_from(">I4s", head)
        body = position + (16 if size == 1 else 8)
        end = position + (int.from_bytes(head[8:]) if size == 1 else size or source.size - position)
        if not body <= end <= source.size:
            if kind in _STRUCTURE:
                raise DocumentError(CUT_SHORT)
            nesting.removed("Data after the recording's end")
            break
        if kind == b"moov" and movie is None:
            movie = Box(kind, children=read_boxes(source.read(body, end - body)))
        elif kind not in _STRUCTURE:
            report_box(Box(kind, source.peek(body, min(end - body, 65536))), nesting)
        ends.append(position := end)
    if movie is None:
        raise DocumentError(CUT_SHORT)
    return movie, ends


def _rewrite(
    source: Source, movie: Box, ends: list[int], brands: bytes, target: IO[bytes], nesting: Nesting
) -> None:
    every_track = movie.all(b"trak")
    scrub_movie(movie, nesting)
    layout = Layout(movie.all(b"trak"), every_track, np.array(ends))
    # The index's size depends on the width of its offsets, but not on their values.
    is_long = layout.size + len(write_boxes([movie])) >= 1 << 31
    size = layout.size + (16 if is_long else 8)
    opening = struct.pack(">I4sQ", 1, b"mdat", size) if is_long else size.to_bytes(4) + b"mdat"
    boxes = [Box(b"ftyp", brands), movie]
    layout.point_to(0, is_long=is_long)
    layout.point_to(len(write_boxes(boxes) + opening), is_long=is_long)
    target.write(write_boxes(boxes) + opening)
    for start, length in layout.runs:
        source.copy(start, length, target)
    blank_encoder_marks(target, nesting, is_mp4=True)
