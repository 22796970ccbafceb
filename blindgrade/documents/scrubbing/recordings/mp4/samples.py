"""Where an MP4 file's samples are, and where they will be once all else is left out."""

import struct

import numpy as np
from numpy.typing import NDArray

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.recordings.mp4.boxes import Box
from blindgrade.documents.scrubbing.recordings.source import CUT_SHORT, DAMAGED, EMPTY

Numbers = NDArray[np.int64]


class Layout:
    def __init__(self, kept: list[Box], every_track: list[Box], box_ends: Numbers) -> None:
        self._tables = [_samples(track).all(b"stco", b"co64")[0] for track in kept]
        self._starts = [_chunk_starts(track) for track in kept]
        limits = np.unique(np.concatenate([box_ends, *map(_chunk_starts, every_track)]))
        starts = np.concatenate(self._starts)
        if not starts.size:
            raise DocumentError(EMPTY)
        if starts.max() > box_ends[-1]:
            raise DocumentError(CUT_SHORT)
        ends = starts + np.concatenate([_chunk_sizes(track, limits) for track in kept])
        # Samples that ran on into the next box would take its tags with them.
        if (ends > box_ends[np.searchsorted(box_ends[:-1], starts, side="right")]).any():
            raise DocumentError(CUT_SHORT if ends.max() > box_ends[-1] else DAMAGED)
        order = np.argsort(starts, kind="stable")
        starts, reached = starts[order], np.maximum.accumulate(ends[order])
        opens_run = np.append(True, starts[1:] > reached[:-1])
        self._run_starts = starts[opens_run]
        lengths = reached[np.append(opens_run[1:], True)] - self._run_starts
        self._new_starts = np.cumsum(lengths) - lengths
        self.runs: list[tuple[int, int]] = list(
            zip(self._run_starts.tolist(), lengths.tolist(), strict=True)
        )
        """The start and length of each stretch of the original that is copied."""
        self.size = int(lengths.sum())

    def point_to(self, first: int, *, is_long: bool) -> None:
        """Rewrite the tracks' offsets for samples that begin at `first`."""
        for table, starts in zip(self._tables, self._starts, strict=True):
            run = np.searchsorted(self._run_starts, starts, side="right") - 1
            moved = first + self._new_starts[run] + starts - self._run_starts[run]
            table.kind, layout = (b"co64", ">u8") if is_long else (b"stco", ">u4")
            table.body = struct.pack(">4xI", len(moved)) + moved.astype(layout).tobytes()


def _samples(track: Box) -> Box:
    return track.at(b"mdia", b"minf", b"stbl")


def _table(body: bytes, layout: str, *, columns: int = 1) -> Numbers:
    count = int.from_bytes(body[4:8])
    return np.frombuffer(body, layout, count * columns, 8).astype(np.int64)


def _chunk_starts(track: Box) -> Numbers:
    for table in _samples(track).all(b"stco", b"co64"):
        return _table(table.body, ">u4" if table.kind == b"stco" else ">u8")
    return np.zeros(0, np.int64)


def _chunk_sizes(track: Box, limits: Numbers) -> Numbers:
    starts, samples = _chunk_starts(track), _samples(track)
    if not starts.size:
        return starts
    sizes = samples.all(b"stsz", b"stz2")[0]
    constant = int.from_bytes(sizes.body[4:8])
    if sizes.kind == b"stz2" or (constant and track.at(b"mdia", b"hdlr").body[8:12] == b"soun"):
        # QuickTime's uncompressed sound does not give true sizes: it runs up to what comes next.
        following = np.searchsorted(limits, starts, side="right").clip(max=len(limits) - 1)
        return np.asarray(limits[following] - starts)
    groups = _table(samples.at(b"stsc").body, ">u4", columns=3).reshape(-1, 3)
    group = np.searchsorted(groups[:, 0], np.arange(1, len(starts) + 1), side="right") - 1
    if group.min() < 0:
        raise DocumentError(DAMAGED)
    counts = groups[group, 1]
    if constant:
        return np.asarray(counts * constant)
    totals = np.append(0, np.cumsum(_table(sizes.body[4:], ">u4")))
    bounds = np.append(0, np.cumsum(counts)).clip(max=len(totals) - 1)
    return np.asarray(np.diff(totals[bounds]))
