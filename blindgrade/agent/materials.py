"""What a caller hands to a model."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import IO


@dataclass(frozen=True)
class ReferenceFile:
    name: str
    """Its path under reference_files/."""
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    text: str | None = None
    """For a run without tools, which is told that a file with no text could not be given."""


@dataclass(frozen=True)
class Picture:
    content: bytes = field(repr=False)
    media_type: str = "image/png"


@dataclass(frozen=True)
class FileText:
    name: str
    text: str | None
    """None for a file that has no text to read."""


@dataclass(frozen=True)
class Sample:
    """One of the deliverables that a judge picks from."""

    text: str = ""
    files: tuple[FileText, ...] = ()
