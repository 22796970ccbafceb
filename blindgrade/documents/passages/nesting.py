"""Reading the files inside a file, within limits that they all share."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.formats import Format, identify
from blindgrade.documents.passages.passage import Passage, unread
from blindgrade.documents.scrubbing.nesting import MAX_DEPTH, MAX_UNPACKED_BYTES

_CHUNK_BYTES = 1 << 20


class Nesting:
    def __init__(self, reader: Callable[[Path, Format, "Nesting"], Iterator[Passage]]) -> None:
        self._reader = reader
        self._depth = 0
        self._unpacked = 0

    def read(self, stream: IO[bytes], *, name: str, place: str) -> Iterator[Passage]:
        """A file that cannot be read is reported as such, and the rest is still read."""
        if self._depth == MAX_DEPTH:
            yield unread(place, "nested too deep to read")
            return
        self._depth += 1
        try:
            with TemporaryDirectory() as folder:
                copy = Path(folder) / "inner"
                if not self._unpack(stream, copy):
                    return
                format = identify(copy, extension=PurePosixPath(name).suffix)
                for passage in self._reader(copy, format, self):
                    yield Passage(f"{place} › {passage.place}", passage.text)
        except (DocumentError, zipfile.BadZipFile, zlib.error, EOFError) as error:
            yield unread(place, f"which could not be read ({error})")
        finally:
            self._depth -= 1

    def _unpack(self, stream: IO[bytes], copy: Path) -> int:
        with copy.open("wb") as file:
            while chunk := stream.read(_CHUNK_BYTES):
                self._unpacked += len(chunk)
                if self._unpacked > MAX_UNPACKED_BYTES:
                    raise DocumentError(f"It unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB.")
                file.write(chunk)
            return file.tell()
