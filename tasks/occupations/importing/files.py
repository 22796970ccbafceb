"""Find the published files among files, folders and zips."""

import hashlib
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from blindgrade.errors import Refusal
from blindgrade.tables import NotThisTable, read_table
from blindgrade.tables.decoding import glimpse
from blindgrade.tables.problems import printable, quoted
from blindgrade.tables.table import letters_of
from tasks.occupations.kinds import ALIASES, KINDS, WAGES, Kind

_MOST_BYTES = 32 * 1024**2
_MOST_WORKBOOK_BYTES = 4 * 1024**2
"""Those that are read have under half of this. A larger one would take long to tell apart."""
_MOST_FILES = 2000
_START_BYTES = 16 * 1024
_BY_STEM = {letters_of(PurePosixPath(kind.file_name).stem): kind for kind in KINDS}

Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class File:
    kind: Kind
    name: str
    content: bytes

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


@dataclass
class Found:
    files: dict[Kind, File] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    onet_release: str = ""
    """From O*NET's Read Me."""


def find_in(paths: Iterable[Path]) -> Found:
    found = Found()
    for path in paths:
        try:
            for file in _files_under(path):
                _look_at(file.name, partial(_open, file), found, opens_zips=True)
        except OSError as error:
            raise Refusal(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    return found


def bls_release(file: File) -> str:
    """The workbook's notes say "May 2024 OEWS Estimates", and its name has M2024."""
    notes = _member_start(file.content, "xl/sharedStrings.xml")
    if said := re.search(rb"(May 20\d\d) OEW?S Estimates", notes):
        return said[1].decode()
    named = re.search(r"_M(20\d\d)_", file.name, re.IGNORECASE)
    return f"May {named[1]}" if named else ""


def _files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = []
    for file in path.rglob("*"):
        if file.is_file() and not _is_litter(file.relative_to(path).parts):
            files.append(file)
        if len(files) > _MOST_FILES:
            raise Refusal(f"{path} holds over {_MOST_FILES:,} files. Name a folder further in.")
    return sorted(files)


def _open(file: Path) -> IO[bytes]:
    return file.open("rb")


def _is_litter(parts: Iterable[str]) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in parts)


def _look_at(name: str, opener: Opener, found: Found, *, opens_zips: bool) -> None:
    name = printable(name)
    with opener() as stream:
        start = stream.read(_START_BYTES)
    if not start.startswith(b"PK"):
        text = glimpse(start)
        if release := re.match(r"\s*O\*NET (\d+\.\d+) Database", text):
            found.onet_release = release[1]
            return
        kind = _kind_by_headings(text) or _kind_by_name(name)
    elif _is_workbook(name, opener):
        kind = _kind_by_name(name) or _kind_of_workbook(opener)
    elif opens_zips:
        _look_in_zip(name, opener, found)
        return
    else:
        kind = None
    if kind is None:
        found.skipped.append(name)
    else:
        _keep(File(kind, name, _whole(name, opener)), found)


def _look_in_zip(name: str, opener: Opener, found: Found) -> None:
    try:
        with opener() as stream, zipfile.ZipFile(stream) as archive:
            members = [one for one in archive.infolist() if not one.is_dir()]
            if len(members) > _MOST_FILES:
                raise Refusal(f"{name} holds over {_MOST_FILES:,} files, so it is not O*NET’s.")
            for member in members:
                inside = PurePosixPath(member.filename.replace("\\", "/"))
                if not _is_litter(inside.parts):
                    _look_at(inside.name, partial(archive.open, member), found, opens_zips=False)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError):
        raise Refusal(
            f"{name} is damaged, cut short or has a password. Download it again."
        ) from None


def _keep(file: File, found: Found) -> None:
    other = found.files.setdefault(file.kind, file)
    if other.content != file.content:
        raise Refusal(
            f"{quoted(other.name)} and {quoted(file.name)} differ, and both hold the same table. "
            "Import one release at a time."
        )


def _whole(name: str, opener: Opener) -> bytes:
    with opener() as stream:
        content = stream.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise Refusal(
            f"{name} is over {_MOST_BYTES // 1024**2} MB, far more than the published file. "
            "Of BLS’s workbooks, take the national one."
        )
    return content


def _kind_by_headings(text: str) -> Kind | None:
    for line in text.split("\n")[:20]:
        if kind := _kind_with(re.split(r"[\t,;|]", line)):
            return kind
    return None


def _kind_with(headings: list[str]) -> Kind | None:
    """O*NET's files share headings. BLS's are its own, so most of them tell a damaged copy."""
    whole = next((kind for kind in KINDS if not kind.lacks(headings)), None)
    return whole or (WAGES if len(WAGES.lacks(headings)) <= 2 else None)


def _kind_by_name(name: str) -> Kind | None:
    """So that a damaged file is refused with its cause, and not passed over."""
    path = PurePosixPath(name.lower())
    if path.suffix not in (".txt", ".csv", ".tsv", ".xlsx"):
        return None
    stem = letters_of(path.stem)
    return WAGES if re.fullmatch(r"nationalm20\d\ddl\d?", stem) else _BY_STEM.get(stem)


def _is_workbook(name: str, opener: Opener) -> bool:
    if name.lower().endswith((".xlsx", ".zip")):
        return name.lower().endswith(".xlsx")
    with opener() as stream:
        return bool(_member_start(stream.read(_MOST_WORKBOOK_BYTES), "xl/workbook.xml"))


def _kind_of_workbook(opener: Opener) -> Kind | None:
    with opener() as stream:
        content = stream.read(_MOST_WORKBOOK_BYTES + 1)
    if len(content) > _MOST_WORKBOOK_BYTES:
        return None
    try:
        headings = read_table(io.BytesIO(content), columns=WAGES.columns, aliases=ALIASES).headings
    except NotThisTable as other:
        headings = other.headings
    except Refusal:
        return None
    return _kind_with([one.text for one in headings])


def _member_start(content: bytes, member: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open(member) as stream:
            return stream.read(_MOST_WORKBOOK_BYTES)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError):
        return b""
