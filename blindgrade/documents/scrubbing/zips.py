"""The zip container that archives, Office files and OpenDocument files share."""

import io
import lzma
import re
import shutil
import stat
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from blindgrade.documents.errors import DocumentError, UnsafeFile
from blindgrade.documents.scrubbing.ledger import quoted
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.text_encoding import decode_text

MAX_ENTRIES = 100_000
# Anything larger goes through a file.
MAX_BYTES_IN_MEMORY = 32 << 20
NEUTRAL_DATE = (1980, 1, 1, 0, 0, 0)
UTF8_FLAG = 0x800

_STEP_BYTES = 1 << 20
_READABLE = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA}
_ESCAPES = re.compile(r"^[\\/]|^[A-Za-z]:|(^|[\\/])\.\.([\\/]|$)|\0")
_DOS, _UNIX = 0, 3


def check_entries(archive: zipfile.ZipFile, nesting: Nesting) -> None:
    """Judge by the directory alone, and note what it says of the files' history."""
    entries = archive.infolist()
    if len(entries) > MAX_ENTRIES:
        raise UnsafeFile(f"The file holds more than {MAX_ENTRIES:,} files.")
    nesting.unpack(sum(entry.file_size for entry in entries))
    for entry in entries:
        if entry.compress_type not in _READABLE:
            raise DocumentError(
                f"{nesting.quoted(entry.filename)} is compressed by an unusual method, such as "
                "Deflate64. Pack the file again with ordinary Deflate."
            )
    latest = max((entry.date_time for entry in entries), default=NEUTRAL_DATE)
    if latest > NEUTRAL_DATE:
        nesting.removed("Times in the zip", "{}-{:02}-{:02} {:02}:{:02}".format(*latest))
    for comment in filter(None, [archive.comment, *(entry.comment for entry in entries)]):
        nesting.removed("Zip comment", decode_text(comment))


def check_path(name: str, nesting: Nesting) -> None:
    if _ESCAPES.search(name):
        raise UnsafeFile(
            "The archive holds a path that leads outside its folder (path traversal), "
            f"{nesting.quoted(name)}. Pack it again with relative paths."
        )


def read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with _opened(archive, entry) as opened:
        # Without a size, an entry that lies about its own would be inflated whole.
        return opened.read(entry.file_size + 1)


def extract_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, target: Path) -> Path:
    with _opened(archive, entry) as opened, target.open("wb") as file:
        shutil.copyfileobj(opened, file, _STEP_BYTES)
    return target


@contextmanager
def _opened(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    try:
        with archive.open(entry) as opened:
            yield opened
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError) as error:
        raise DocumentError(
            f"The file is damaged: {quoted(entry.filename)} cannot be unpacked from it."
        ) from error


def write_entry(
    archive: zipfile.ZipFile, name: str | bytes, content: bytes | Path, *, mode: int = 0
) -> None:
    """Add an entry that depends on nothing but the arguments.

    A name given as bytes is in an unknown encoding, and is written as it is.
    """
    entry = _LegacyEntry(name) if isinstance(name, bytes) else zipfile.ZipInfo(name)
    entry.date_time = NEUTRAL_DATE
    entry.create_system, entry.external_attr = (_UNIX, mode << 16) if mode else (_DOS, 0)
    entry.file_size = len(content) if isinstance(content, bytes) else content.stat().st_size
    # Readers find a package's type at a fixed place in the file.
    if name != "mimetype" and not stat.S_ISDIR(mode):
        entry.compress_type = zipfile.ZIP_DEFLATED
    with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
        # Python 3.13 calls this compress_level, and keeps the old name.
        entry._compresslevel = _level(file, entry.file_size)  # type: ignore[attr-defined]
        with warnings.catch_warnings(action="ignore"):  # an archive may hold one name twice
            opened = archive.open(entry, "w")
        with opened:
            shutil.copyfileobj(file, opened, _STEP_BYTES)


def _level(file: IO[bytes], size: int) -> int:
    """Deflating a gigabyte of video takes most of a minute, and gains nothing."""
    if size <= MAX_BYTES_IN_MEMORY:
        return 6
    file.seek(size // 2)
    sample = file.read(_STEP_BYTES)
    file.seek(0)
    return 1 if len(zlib.compress(sample, 1)) < len(sample) * 0.95 else 0


class _LegacyEntry(zipfile.ZipInfo):
    """zipfile would write the name as UTF-8, which garbles all but code page 437 for good."""

    def __init__(self, name: bytes) -> None:
        super().__init__(name.decode("cp437"))

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:
        return self.filename.encode("cp437"), self.flag_bits
