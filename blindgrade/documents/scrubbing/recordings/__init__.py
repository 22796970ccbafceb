"""Audio and video: the container is written again, and the coded streams are copied."""

import io
import re
import struct
from collections.abc import Callable
from pathlib import Path
from typing import IO

from blindgrade.documents.errors import DocumentError, MachineFault, UnsafeFile
from blindgrade.documents.known_formats import Format
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.asf import scrub_asf
from blindgrade.documents.scrubbing.recordings.avi import scrub_avi
from blindgrade.documents.scrubbing.recordings.flac import scrub_flac
from blindgrade.documents.scrubbing.recordings.id3 import length_of_id3
from blindgrade.documents.scrubbing.recordings.matroska import scrub_matroska
from blindgrade.documents.scrubbing.recordings.mp3 import scrub_frames
from blindgrade.documents.scrubbing.recordings.mp4 import scrub_mp4
from blindgrade.documents.scrubbing.recordings.ogg import scrub_ogg
from blindgrade.documents.scrubbing.recordings.source import DAMAGED, Source
from blindgrade.documents.scrubbing.recordings.wave import scrub_aiff, scrub_wav

__all__ = ["scrub_recording", "scrub_recording_file"]

_Scrubber = Callable[[Source, IO[bytes], Nesting], None]

_SIGNATURES: dict[bytes, _Scrubber] = {
    rb"(RIFF|RF64|BW64)....WAVE": scrub_wav,
    rb"FORM....AIF[FC]": scrub_aiff,
    rb"RIFF....AVI ": scrub_avi,
    rb"fLaC": scrub_flac,
    rb"OggS": scrub_ogg,
    rb"....(ftyp|moov|mdat|wide|free|skip)": scrub_mp4,
    rb"\x1a\x45\xdf\xa3": scrub_matroska,
    rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11": scrub_asf,
}


def scrub_recording_file(source: Path, target: Path, format: Format, nesting: Nesting) -> None:
    """Streams from `source` to `target`. A failure leaves no `target`."""
    try:
        with source.open("rb") as original, target.open("w+b") as copy:
            opened = Source(original, source)
            scrubber = _scrubber_for(opened, format.extension)
            if scrubber is None:
                raise DocumentError(f"The file is damaged, or is not a {format.extension} file.")
            _run(scrubber, opened, copy, nesting)
    except BaseException:
        target.unlink(missing_ok=True)
        raise


def scrub_recording(data: bytes, extension: str, nesting: Nesting) -> bytes:
    """For a recording inside a document. Anything else comes back as it is."""
    source, copy = Source(io.BytesIO(data)), io.BytesIO()
    try:
        scrubber = _scrubber_for(source, extension)
        if scrubber is None:
            return data
        _run(scrubber, source, copy, nesting)
    except (MachineFault, UnsafeFile):
        raise
    except DocumentError as error:
        # The document around it can still be graded.
        nesting.left("Tags of a recording that cannot be read", str(error))
        return data
    return copy.getvalue()


def _scrubber_for(source: Source, extension: str) -> _Scrubber | None:
    if not source.size:
        raise DocumentError("The file is empty.")
    # Taggers put ID3 in front of FLAC as well.
    start = length_of_id3(source, 0)
    head = source.peek(start, 16)
    for signature, scrubber in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL) and (not start or scrubber is scrub_flac):
            return scrubber
    return scrub_frames if start or extension in {".mp3", ".aac"} else None


def _run(scrubber: _Scrubber, source: Source, target: IO[bytes], nesting: Nesting) -> None:
    try:
        scrubber(source, target, nesting)
    except (struct.error, ValueError, LookupError, OverflowError, RecursionError) as error:
        raise DocumentError(DAMAGED) from error
