"""A tar file that ends in the checksums of its members. Memory does not grow with their number."""

import hashlib
import re
import tarfile
import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import zip_longest
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings

from blindgrade.tables.problems import printable
from config.operations.progress import Advance
from tasks.storage import CHUNK_BYTES

MANIFEST = "manifest.json"
SECRET_KEY = "secret-key"
FILES = "files/"
SKIPPED = "skipped.txt"
CHECKSUMS = "SHA256SUMS"

CUT_SHORT = "it breaks off before its end, as after a copy that did not finish"
_PLAIN_PATH = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)


class Damaged(Exception):
    """Its message is a clause about the archive."""


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl.gz"


def scratch_file() -> IO[bytes]:
    """It has no name, so not even a killed process leaves it behind."""
    return TemporaryFile(dir=str(settings.FILE_UPLOAD_TEMP_DIR))


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, CHUNK_BYTES), b"")


class Writer:
    """`tarfile` would keep every header in memory, and cannot take a member back."""

    def __init__(self, out: IO[bytes], *, checksums: IO[bytes]) -> None:
        self._out, self._checksums = out, checksums

    def add(self, name: str, size: int, chunks: Iterable[bytes]) -> None:
        """If `chunks` raises, the archive is as it was before."""
        start, digest = self._out.tell(), hashlib.sha256()
        header = tarfile.TarInfo(name)
        header.size, header.mode, header.mtime = size, 0o600, int(time.time())
        self._out.write(header.tobuf())
        try:
            for chunk in chunks:
                digest.update(chunk)
                self._out.write(chunk)
        except Exception:
            self._out.seek(start)
            self._out.truncate()
            raise
        self._out.write(bytes(-size % tarfile.BLOCKSIZE))
        self._checksums.write(_line(name, digest.hexdigest()))

    def add_bytes(self, name: str, content: bytes) -> None:
        self.add(name, len(content), [content])

    def add_file(self, name: str, file: IO[bytes]) -> None:
        size = file.seek(0, 2)
        file.seek(0)
        self.add(name, size, chunks_of(file))

    def finish(self) -> None:
        self.add_file(CHECKSUMS, self._checksums)
        self._out.write(bytes(2 * tarfile.BLOCKSIZE))


def members(file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    """From the start. Each stays readable for as long as `file` is open."""
    file.seek(0)
    archive = tarfile.TarFile(fileobj=file)
    while member := archive.next():
        archive.members.clear()  # type: ignore[attr-defined]
        is_plain = member.isfile() and _PLAIN_PATH.fullmatch(member.name)
        if not is_plain or (content := archive.extractfile(member)) is None:
            raise Damaged(f"it holds “{printable(member.name)}”, which no backup does")
        yield member.name, content
        if member.name == CHECKSUMS:
            return  # nothing vouches for what may follow


def check(file: IO[bytes], *, advance: Advance) -> None:
    with scratch_file() as found:
        try:
            for name, content in members(file):
                if name == CHECKSUMS:
                    found.seek(0)
                    return _compare(found, content)
                digest = hashlib.sha256()
                for chunk in chunks_of(content):
                    digest.update(chunk)
                    advance(len(chunk))
                found.write(_line(name, digest.hexdigest()))
        except tarfile.TarError:
            pass
    raise Damaged(CUT_SHORT)


def _compare(found: IO[bytes], listed: IO[bytes]) -> None:
    for own, wanted in zip_longest(found, listed):
        if own != wanted:
            name = (own or wanted).partition(b"  ")[2].decode(errors="replace").strip()
            raise Damaged(f"{printable(name) or CHECKSUMS} does not match its checksum")


def _line(name: str, sha256: str) -> bytes:
    return f"{sha256}  {name}\n".encode()
