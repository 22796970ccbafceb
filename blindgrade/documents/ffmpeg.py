"""Running ffmpeg on a stranger's file."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from blindgrade import disks
from blindgrade.documents.errors import TRUNCATED, DocumentError, MachineFault

# Playlists and concat scripts are formats too, and would open other files.
_DEMUXERS = "mov,matroska,avi,asf,ogg,wav,aiff,flac,mp3,aac"
_GUARDS = ("-protocol_whitelist", "file", "-format_whitelist", _DEMUXERS)
_NO_SPACE = "There is no space left on the disk."
_CAUSES = {
    # ffmpeg reports this one as a lack of space too, so it comes first.
    "Too many packets buffered": (DocumentError, "The recording's tracks are too far out of step."),
    "No space left on device": (MachineFault, _NO_SPACE),
    "Cannot allocate memory": (MachineFault, "The recording needs more memory than it may use."),
    "Unknown encoder": (MachineFault, "This ffmpeg was built without the H.264 or AAC encoder."),
    "moov atom not found": (DocumentError, TRUNCATED),
    "ended prematurely": (DocumentError, TRUNCATED),
    "Decoder (codec": (DocumentError, "The recording is in a coding that ffmpeg cannot read."),
}
_DAMAGED = "The recording is damaged and cannot be read."

UNTAGGED = ("-map_metadata", "-1", "-fflags", "+bitexact", "-flags", "+bitexact")
"""Output options that leave out the source's tags, and ffmpeg's own version and random ids."""


class FfmpegMissing(MachineFault):
    """The message names the command that installs it."""


def find_ffmpeg() -> Path:
    """The `ffmpeg` program. Raises FfmpegMissing unless `ffprobe` is there too."""
    _find("ffprobe")
    return _find("ffmpeg")


def probe(path: Path) -> dict[str, Any]:
    """ffprobe's account of a file: its `format`, `streams` and `chapters`."""
    sections = ("-show_format", "-show_streams", "-show_chapters")
    with _running([str(_find("ffprobe")), *_input(path), "-of", "json", *sections]) as output:
        report = output.read()
    return dict(json.loads(report.decode(errors="replace")))


def run_ffmpeg(source: Path, *options: str, target: Path, start: float = 0) -> None:
    """`options` describe the output. `start` skips that many seconds."""
    seek = ["-ss", f"{start:.3f}"] if start else []
    command = [str(find_ffmpeg()), "-y", *seek, *_input(source), *options, f"file:{target}"]
    with _running(command) as output:
        output.read()


@contextmanager
def piped_ffmpeg(source: Path, *options: str) -> Iterator[IO[bytes]]:
    """Yields the output as it is made. The caller reads it to its end."""
    with _running([str(find_ffmpeg()), *_input(source), *options, "pipe:1"]) as output:
        yield output


def _find(name: str) -> Path:
    if found := shutil.which(name):
        return Path(found)
    command = "brew install ffmpeg" if sys.platform == "darwin" else "sudo apt-get install ffmpeg"
    raise FfmpegMissing(f"ffmpeg is not installed. Install it with: {command}")


def _input(path: Path) -> list[str]:
    return ["-v", "error", *_GUARDS, "-i", f"file:{path}"]


@contextmanager
def _running(command: Sequence[str]) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log
        ) as process:
            try:
                yield cast(IO[bytes], process.stdout)
            except BaseException:
                process.kill()
                raise
        log.seek(max(0, log.seek(0, 2) - 65536))
        complaints = log.read().decode(errors="replace")
    # ffmpeg reports success for a Matroska file that has lost its end.
    if process.returncode or "ended prematurely" in complaints:
        causes = (cause for words, cause in _CAUSES.items() if words in complaints)
        kind, cause = next(causes, (DocumentError, _DAMAGED))
        raise kind(cause) from (disks.no_room() if cause == _NO_SPACE else None)
