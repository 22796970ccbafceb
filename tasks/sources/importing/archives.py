"""A zip, read in place: nothing is ever unpacked under a name that it gives."""

import contextlib
import re
import stat
import struct
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from blindgrade.errors import Refusal
from blindgrade.tables.problems import Problems, quoted
from tasks.sources.importing.bundles import TOP, Bundle

MOST_EXPANSION = 100
ALWAYS_ALLOWED_BYTES = 512 * 1024**2
_MOST_NAME_LENGTH = 2000
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH = 0x7075
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


class Archive(Bundle):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        super().__init__()
        self._archive = archive
        self._members: dict[PurePosixPath, list[zipfile.ZipInfo]] = defaultdict(list)
        self._folders: dict[PurePosixPath, set[str]] = defaultdict(set)
        for member in archive.infolist():
            name = _name_of(member)
            path = PurePosixPath(name)
            if name.endswith("/") or path == TOP:
                continue
            self._members[path].append(member)
            for step in (path, *path.parents[:-1]):
                self._folders[step.parent].add(step.name)

    def names_in(self, folder: PurePosixPath) -> list[str]:
        return sorted(self._folders.get(folder, ()))

    def is_folder(self, path: PurePosixPath) -> bool:
        return path in self._folders

    @contextlib.contextmanager
    def open(self, path: PurePosixPath) -> Iterator[IO[bytes]]:
        member, *namesakes = self._members[path]
        if any(other.CRC != member.CRC for other in namesakes):
            raise Refusal("is in the zip twice, with different contents. Zip the folder afresh.")
        if stat.S_ISLNK(member.external_attr >> 16):
            raise Refusal("is only a link. Zip the files that the links lead to.")
        if member.header_offset < 0:
            raise Refusal("is damaged. Zip the folder again.")
        try:
            with self._archive.open(member) as stream:
                yield stream
        except _DAMAGE:
            raise Refusal("is damaged. Zip the folder again.") from None


def is_zip_of_folder(path: Path) -> bool:
    """A workbook is a zip too, and is left to the table reader."""
    with path.open("rb") as file:
        if file.read(4) not in (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08", b"PK00"):
            return False
    with contextlib.suppress(*_DAMAGE, ValueError, OSError), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        return not ("[Content_Types].xml" in names and any(n.startswith("xl/") for n in names))
    return path.suffix.lower() not in (".xlsx", ".xlsm")


@contextlib.contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        archive = zipfile.ZipFile(path)
    except (*_DAMAGE, OSError, ValueError):
        raise Refusal("The zip is damaged or cut short. Zip the folder again.") from None
    with archive:
        _check(archive.infolist(), size=path.stat().st_size)
        yield Archive(archive)


def _check(members: list[zipfile.ZipInfo], *, size: int) -> None:
    if {"[Content_Types].xml", "META-INF/manifest.xml"} & {member.filename for member in members}:
        raise Refusal(
            "This is an office document, not a zip of a folder. "
            "If it is the table, save it as xlsx or as “CSV UTF-8”."
        )
    # zipfile stops at a member's declared size, so the declared sizes can be trusted.
    expanded = sum(member.file_size for member in members)
    if expanded > max(ALWAYS_ALLOWED_BYTES, MOST_EXPANSION * size):
        raise Refusal(
            f"The zip would expand to {expanded // 1024**2:,} MB, over {MOST_EXPANSION} times its "
            "size. If that is right, unzip it and import the folder by command."
        )
    problems = Problems()
    for member in members:
        name = _name_of(member)
        shown = quoted(name, most=200)
        if is_absolute(name) or ".." in re.split(r"[/\\]", name):
            problems.add(f"{shown} leads outside the zip. Zip the folder itself.")
        elif len(name) > _MOST_NAME_LENGTH:
            problems.add(f"{shown} has too long a name.")
        elif member.flag_bits & _ENCRYPTED:
            problems.add(f"{shown} is encrypted. Zip the folder without a password.")
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile cannot bound the memory that bzip2 and LZMA take, and lacks Deflate64.
            problems.add(f"{shown} has an unusual compression. Zip the folder with Deflate.")
    problems.refuse_if_any()


def is_absolute(path: str) -> bool:
    return bool(re.match(r"[/\\]|[A-Za-z]:[/\\]", path))


def _name_of(member: zipfile.ZipInfo) -> str:
    name = member.orig_filename
    if not member.flag_bits & _UTF8_NAME:
        # zipfile assumed cp437, but macOS writes UTF-8 here and Windows its local code page.
        raw = name.encode("cp437")
        name = (_unicode_path(member.extra, raw) or raw).decode("utf-8", "surrogateescape")
        if "/" in name and re.search("[\udc80-\udcff]", name):
            return name  # in Shift JIS and Big5, a backslash can be half of a character
    return name.replace("\\", "/")


def _unicode_path(extra: bytes, raw_name: bytes) -> bytes:
    """The name in UTF-8, which some tools add beside one in a code page (APPNOTE 4.6.9)."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH and field[:5] == struct.pack("<BI", 1, zlib.crc32(raw_name)):
            return field[5:]
    return b""
