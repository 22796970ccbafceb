"""A recording that is read a piece at a time."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from blindgrade.documents.errors import DocumentError

CUT_SHORT = "The file is cut short: its end is missing. Copy or download it again."
DAMAGED = "The recording is damaged and cannot be read."
EMPTY = "The recording holds neither sound nor pictures."
PROTECTED = "The recording is copy-protected. Save a copy without the protection."

BLOCK_BYTES = 1 << 20
MOST_HEADER_BYTES = 256 << 20


class Source:
    def __init__(self, file: IO[bytes], path: Path | None = None) -> None:
        self._file, self._path = file, path
        self.size = file.seek(0, 2)

    def peek(self, start: int, length: int) -> bytes:
        """As many of these bytes as there are."""
        if not 0 <= start < self.size:
            return b""
        self._file.seek(start)
        return self._file.read(length)

    def read(self, start: int, length: int) -> bytes:
        if start + length > self.size:
            raise DocumentError(CUT_SHORT)
        if start < 0 or length < 0:
            raise DocumentError(DAMAGED)
        if length > MOST_HEADER_BYTES:
            raise DocumentError(
                f"The recording's index or tags take more than {MOST_HEADER_BYTES >> 20} MB."
            )
        return self.peek(start, length)

    def copy(self, start: int, length: int, target: IO[bytes]) -> None:
        for position in range(start, start + length, BLOCK_BYTES):
            target.write(self.read(position, min(BLOCK_BYTES, start + length - position)))

    @contextmanager
    def on_disk(self) -> Iterator[tuple[Path, Path]]:
        """For ffmpeg: yields the recording's path, and a folder to work in."""
        with TemporaryDirectory() as name:
            folder = Path(name)
            if self._path is None:
                self._file.seek(0)
                with (folder / "source").open("wb") as file:
                    shutil.copyfileobj(self._file, file)
            yield self._path or folder / "source", folder


def legible(data: bytes) -> str:
    """The words in a tag of any layout, for the record of what was removed."""
    text = data[:8192].decode(errors="replace")
    if text.lstrip("\ufeff \r\n").startswith("<"):
        text = re.sub(r"<[^<>]*>", "\0", text)
    words = re.findall(r"[^\x00-\x1f\x7f\ufffd]{3,}", text)
    return " ".join(" ".join(words).split())[:200]
