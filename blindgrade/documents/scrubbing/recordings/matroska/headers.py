"""The sections of a Matroska file that describe it."""

import itertools
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings import flac
from blindgrade.documents.scrubbing.recordings.matroska.ebml import Id, children, element
from blindgrade.documents.scrubbing.recordings.source import EMPTY, PROTECTED, legible
from blindgrade.documents.scrubbing.recordings.vorbis_comments import scrub_comments

_VIDEO, _AUDIO, _BOTH, _SUBTITLES = 1, 2, 3, 17
_NO_PROGRAM = b"unknown"
_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)
_FONT = re.compile(rb"font|truetype|opentype")
_COVERS = {b"image/jpeg": b"cover.jpg", b"image/png": b"cover.png"}
_SUBTITLE_CREDIT = re.compile(
    rb"^(?:;|(?:Title|Original \w+|Script Updated By|(?:Audio|Video|Keyframes) File):).*\n?",
    re.MULTILINE,
)


def scrub_info(info: bytes, nesting: Nesting) -> bytes:
    for kind, body in children(info):
        if kind in (Id.TITLE, Id.MUXING_APP, Id.WRITING_APP) and body != _NO_PROGRAM:
            nesting.removed("Title" if kind == Id.TITLE else "Program", legible(body))
        elif kind == Id.DATE:
            time = _EPOCH + timedelta(microseconds=int.from_bytes(body[:8], signed=True) // 1000)
            nesting.removed("Creation time", f"{time:%Y-%m-%d %H:%M:%S}")
    kept = [*children(info, Id.TIMESTAMP_SCALE, Id.DURATION)]
    kept += [(Id.MUXING_APP, _NO_PROGRAM), (Id.WRITING_APP, _NO_PROGRAM)]
    return b"".join(element(*field) for field in kept)


def report_tags(tags: bytes, nesting: Nesting) -> None:
    for _, tag in children(tags, Id.TAG):
        for _, simple in children(tag, Id.SIMPLE_TAG):
            fields = dict(children(simple))
            name = legible(fields.get(Id.TAG_NAME, b"")).replace("_", " ").capitalize()
            nesting.removed(name or "Tag", legible(fields.get(Id.TAG_STRING, b"")))


def scrub_tracks(tracks: bytes, nesting: Nesting) -> tuple[bytes, set[int]]:
    """The tracks that play, and the numbers of those that do not."""
    kept, dropped, types = b"", set(), set()
    for _, track in children(tracks, Id.TRACK):
        fields = dict(children(track))
        for _, encoding in children(fields.get(Id.CONTENT_ENCODINGS, b"")):
            if Id.CONTENT_ENCRYPTION in dict(children(encoding)):
                raise DocumentError(PROTECTED)
        types.add(track_type := int.from_bytes(fields[Id.TRACK_TYPE]))
        if track_type in (_VIDEO, _AUDIO, _BOTH, _SUBTITLES):
            kept += element(Id.TRACK, b"".join(_track_fields(track, track_type, nesting)))
        else:
            nesting.removed("Track of data", legible(fields.get(Id.TRACK_NAME, b"")))
            dropped.add(int.from_bytes(fields[Id.TRACK_NUMBER]))
    if not types & {_VIDEO, _AUDIO, _BOTH}:
        raise DocumentError(EMPTY)
    return kept, dropped


def _track_fields(track: bytes, track_type: int, nesting: Nesting) -> Iterator[bytes]:
    fields = dict(children(track))
    for kind, body in children(track):
        # A subtitle track's name is how a viewer chooses it.
        if kind == Id.CODEC_NAME or (kind == Id.TRACK_NAME and track_type != _SUBTITLES):
            nesting.removed("Track name" if kind == Id.TRACK_NAME else "Encoder", legible(body))
        elif kind == Id.TRACK_UID:
            yield element(kind, fields[Id.TRACK_NUMBER])
        elif kind == Id.CODEC_PRIVATE:
            yield element(kind, _scrub_settings(fields[Id.CODEC_ID].rstrip(b"\0"), body, nesting))
        elif kind != Id.ATTACHMENT_LINK:
            yield element(kind, body)


def _scrub_settings(coding: bytes, settings: bytes, nesting: Nesting) -> bytes:
    """Some codings have tags of their own among their settings."""
    if coding in (b"S_TEXT/ASS", b"S_TEXT/SSA"):
        for line in _SUBTITLE_CREDIT.findall(settings):
            nesting.removed("Credit for subtitles", legible(line))
        return _SUBTITLE_CREDIT.sub(b"", settings)
    if coding == b"A_FLAC" and len(settings) > 42:
        nesting.removed("Tags", legible(settings[42:]))
        return b"fLaC" + flac.write_block(flac.STREAM_INFO | flac.LAST_BLOCK, settings[8:42])
    # Three packets, after the sizes of the first two in units of 255.
    sizes = re.match(rb"\x02(\xff*+.)(\xff*+.)", settings, re.DOTALL)
    if coding not in (b"A_VORBIS", b"V_THEORA") or not sizes:
        return settings
    start = sizes.end() + sum(sizes[1])
    end = start + sum(sizes[2])
    comments = settings[start : start + 7] + scrub_comments(settings[start + 7 : end], nesting)
    comments += b"\1" if coding == b"A_VORBIS" else b""
    size = b"\xff" * (len(comments) // 255) + bytes([len(comments) % 255])
    return b"\2" + sizes[1] + size + settings[sizes.end() : start] + comments + settings[end:]


def scrub_chapters(chapters: bytes) -> bytes:
    """Programs give chapters random ids."""
    numbers = itertools.count(1)

    def renumbered(data: bytes) -> Iterator[bytes]:
        for kind, body in children(data):
            if kind in (Id.EDITION, Id.CHAPTER):
                yield element(kind, b"".join(renumbered(body)))
            elif kind in (Id.EDITION_UID, Id.CHAPTER_UID):
                yield element(kind, next(numbers))
            elif kind != Id.CHAPTER_TRACK:
                yield element(kind, body)

    return b"".join(renumbered(chapters))


def scrub_attachments(attachments: bytes, nesting: Nesting) -> bytes:
    """Covers stay, and so do the fonts that subtitles use."""
    kept: list[bytes] = []
    for _, file in children(attachments, Id.FILE):
        fields = dict(children(file))
        name, media_type, data = (fields[k] for k in (Id.FILE_NAME, Id.FILE_TYPE, Id.FILE_DATA))
        if media_type in _COVERS:
            if name != _COVERS[media_type]:
                nesting.removed("Cover picture's name", legible(name))
            name, data = _COVERS[media_type], nesting.scrub(data, name="cover picture")
        elif not _FONT.search(media_type):
            nesting.removed("Attachment", legible(name))
            continue
        body = element(Id.FILE_NAME, name) + element(Id.FILE_TYPE, media_type)
        body += element(Id.FILE_DATA, data) + element(Id.FILE_UID, len(kept) + 1)
        kept.append(element(Id.FILE, body))
    return b"".join(kept)
