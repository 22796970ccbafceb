"""Matroska and WebM, which ffmpeg copies into a new container."""

import re
import shutil
from pathlib import Path
from typing import IO, Any

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.ffmpeg import probe, run_ffmpeg
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.encoder_marks import blank_encoder_marks
from blindgrade.documents.scrubbing.recordings.source import BLOCK_BYTES, EMPTY, Source
from blindgrade.documents.scrubbing.recordings.vorbis_comments import (
    NO_COMMENTS,
    read_comments,
    scrub_comments,
)

_PLAYED_TAGS = {"language", "alpha_mode", "stereo_mode"}
_FONT = re.compile(r"font|truetype|opentype")


def scrub_matroska(source: Source, target: IO[bytes], nesting: Nesting) -> None:
    with source.on_disk() as (path, folder):
        report = probe(path)
        streams = report["streams"]
        if not any(stream.get("codec_type") in ("audio", "video") for stream in streams):
            raise DocumentError(EMPTY)
        _report(report["format"].get("tags", {}), nesting)
        covers = [stream for stream in streams if stream["disposition"]["attached_pic"]]
        tracks = [stream for stream in streams if stream not in covers and _stays(stream, nesting)]
        options = []
        for number, stream in enumerate(tracks):
            options += ["-map", f"0:{stream['index']}", *_tags(stream, number, nesting)]
        for number, stream in enumerate(covers, start=len(tracks)):
            options += _cover(path, stream, number, folder, nesting)
        run_ffmpeg(
            path,
            *options,
            *("-c", "copy", "-copyinkf", "-copyts", "-avoid_negative_ts", "disabled"),
            # Chapters keep their titles, which the plain form of this option would take too.
            *("-map_metadata:g", "-1", "-map_metadata:s", "-1", "-fflags", "+bitexact"),
            # Marks are blanked afterwards, which would break checksums.
            *("-write_crc32", "0", "-f", "webm" if b"webm" in source.peek(0, 64) else "matroska"),
            target=folder / "copy",
        )
        with (folder / "copy").open("rb") as copy:
            shutil.copyfileobj(copy, target)
    if any(stream.get("codec_name") in ("vorbis", "theora") for stream in tracks):
        _blank_comment_headers(target, nesting)
    blank_encoder_marks(target, nesting)


def _stays(stream: dict[str, Any], nesting: Nesting) -> bool:
    tags = stream.get("tags", {})
    if stream.get("codec_type") in ("audio", "video", "subtitle"):
        return True
    if _FONT.search(tags.get("mimetype", "")):
        return True
    nesting.removed("Attachment or track of data", tags.get("filename", ""))
    return False


def _tags(stream: dict[str, Any], number: int, nesting: Nesting) -> list[str]:
    # A subtitle track's title is how a viewer chooses it.
    own = {"subtitle": {"title"}, "attachment": {"filename", "mimetype"}}
    played = _PLAYED_TAGS | own.get(stream["codec_type"], set())
    tags = stream.get("tags", {})
    _report({key: value for key, value in tags.items() if key.lower() not in played}, nesting)
    kept = {key.lower(): value for key, value in tags.items() if key.lower() in played}
    return [
        word for key in sorted(kept) for word in (f"-metadata:s:{number}", f"{key}={kept[key]}")
    ]


def _report(tags: dict[str, str], nesting: Nesting) -> None:
    for key, value in tags.items():
        if key != "DURATION" and value != "Lavf":
            nesting.removed(key.replace("_", " ").capitalize(), value[:200])


def _cover(
    path: Path, stream: dict[str, Any], number: int, folder: Path, nesting: Nesting
) -> list[str]:
    picture = folder / f"cover-{number}"
    run_ffmpeg(path, "-map", f"0:{stream['index']}", "-c", "copy", "-f", "rawvideo", target=picture)
    picture.write_bytes(nesting.scrub(picture.read_bytes()))
    media_type = stream["tags"]["mimetype"]
    name = "cover." + media_type.rpartition("/")[2].replace("jpeg", "jpg")
    if stream["tags"].get("filename", name) != name:
        nesting.removed("Cover picture's name", stream["tags"]["filename"])
    about = f"-metadata:s:{number}"
    return [
        "-attach",
        f"file:{picture}",
        about,
        f"mimetype={media_type}",
        about,
        f"filename={name}",
    ]


def _blank_comment_headers(file: IO[bytes], nesting: Nesting) -> None:
    """These codings have tags of their own among their settings, which ffmpeg copies."""
    file.seek(0)
    start = file.read(BLOCK_BYTES)
    for found in re.finditer(rb"(\x03vorbis)|\x81theora", start):
        comments = start[found.end() :]
        scrub_comments(comments, nesting)
        framing = b"\1" if found[1] else b""
        file.seek(found.end())
        file.write((NO_COMMENTS + framing).ljust(read_comments(comments)[2] + len(framing), b"\0"))
