"""A zip as a list of its members, each with the preview that it would get by itself."""

import hashlib
import io
import json
import lzma
import posixpath
import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Set
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from blindgrade.documents.errors import MACHINE_ERRNOS, DocumentError, MachineFault
from blindgrade.documents.formats import Family, Format, identify
from blindgrade.documents.previews.allowance import Allowance
from blindgrade.documents.previews.gathering import Gathering
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.previews.type_names import type_name
from blindgrade.documents.previews.web.resources import Neighbours
from blindgrade.documents.scrubbing.whole_file import scrub_whole_file

MOST_LISTED = 5000
LONGEST_NAME = 1000
DEEPEST = 3
LARGEST_NEIGHBOUR = 32 << 20

PreviewMember = Callable[[Path, Format, Path, Neighbours], Preview]

_UNREADABLE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)
_FONTS = (".woff", ".woff2", ".ttf", ".otf")
_TOO_MUCH = "This zip holds more than its preview has room for, so this file was left out."


def preview_archive(
    path: Path, folder: Path, preview_member: PreviewMember, *, withheld: Set[str]
) -> Preview:
    """`withheld` has the SHA-256 of each member that could not be scrubbed."""
    return _preview(path, folder, preview_member, Allowance(path.stat().st_size), withheld, depth=1)


def _preview(
    path: Path,
    folder: Path,
    preview_member: PreviewMember,
    allowance: Allowance,
    withheld: Set[str],
    *,
    depth: int,
) -> Preview:
    try:
        archive = zipfile.ZipFile(path)
    except (*_UNREADABLE, ValueError) as error:
        raise DocumentError("The zip is damaged and cannot be opened.") from error
    with archive:
        return _Archive(
            archive, Gathering(folder), preview_member, allowance, withheld, depth
        ).preview()


class _Archive:
    def __init__(
        self,
        archive: zipfile.ZipFile,
        parts: Gathering,
        preview_member: PreviewMember,
        allowance: Allowance,
        withheld: Set[str],
        depth: int,
    ) -> None:
        self._archive, self._parts, self._allowance = archive, parts, allowance
        self._preview_member, self._withheld, self._depth = preview_member, withheld, depth
        self._files = [(_name(e), e) for e in archive.infolist() if not _is_folder(e)]
        self._by_key = {_key(name): entry for name, entry in self._files}

    def preview(self) -> Preview:
        # What lies near the top is the work. What lies deep is more often a library that it uses.
        files = sorted(self._files, key=lambda file: (file[0].count("/"), _in_order(file[0])))
        members = [self._member(name, entry) for name, entry in files[:MOST_LISTED]]
        members.sort(key=lambda member: _in_order(member["name"]))
        folders = sorted({_name(e) for e in self._archive.infolist() if _is_folder(e)})
        index = {"members": members, "folders": folders[:MOST_LISTED]}
        layout = {
            "index": self._add_json(index),
            "files": len(files),
            "size": sum(entry.file_size for _, entry in files),
            "unlisted": len(files) - len(members),
            "left_out": sum(member.get("why") == _TOO_MUCH for member in members),
        }
        return self._parts.finish("archive", layout)

    def _member(self, name: str, entry: zipfile.ZipInfo) -> dict[str, Any]:
        extension = posixpath.splitext(name)[1]
        member = {"name": name, "size": entry.file_size, "type": type_name(extension)}
        try:
            with TemporaryDirectory() as scratch:
                path = self._unpack(entry, Path(scratch, "file"))
                format = identify(path, extension=extension)
                member["type"] = type_name(format.extension)
                # Fields print a file's name on the page, so it has the one that any file has.
                path = path.rename(path.with_suffix(format.extension))
                section = self._parts.include(partial(self._show, name, path, format))
        except MachineFault:
            raise
        except DocumentError as error:
            return member | {"why": str(error)}
        except Exception as error:
            if isinstance(error, OSError) and error.errno in MACHINE_ERRNOS:
                raise
            # However a reader fails on one member, the others are still worth showing.
            return member | {"why": "The file could not be read. It may be damaged."}
        return member | {"part": self._add_json(section)}

    def _unpack(self, entry: zipfile.ZipInfo, target: Path) -> Path:
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise DocumentError("This is a link to another file, not a file.")
        if entry.flag_bits & 1:
            raise DocumentError("The file is protected by a password.")
        if not self._allowance.take_unpacking(entry.file_size):
            raise DocumentError(_TOO_MUCH)
        # zipfile stops at the size that the entry declares, whatever its data would expand to.
        with self._archive.open(entry) as packed, target.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked, 1 << 20)
        return target

    def _show(self, name: str, path: Path, format: Format, folder: Path) -> Preview:
        if format.family is Family.OTHER:
            raise DocumentError("There is no preview for this type of file.")
        with path.open("rb") as file:
            if self._is_withheld(file):
                raise DocumentError("The file could not be read. It may be damaged.")
        if not self._allowance.take_preview(format.family, path.stat().st_size):
            raise DocumentError(_TOO_MUCH)
        if format.family is Family.LEGACY_OFFICE:
            # The zip holds it unconverted, with names that its pages could show.
            copy = scrub_whole_file(path, path.parent, extension=format.extension)
            path, format = copy.path, copy.format
        if format.family is not Family.ARCHIVE:
            preview = self._preview_member(path, format, folder, partial(self._neighbour, name))
            self._allowance.count(preview)
            return preview
        if self._depth == DEEPEST:
            raise DocumentError("This zip lies inside too many others to be opened here.")
        return _preview(
            path,
            folder,
            self._preview_member,
            self._allowance,
            self._withheld,
            depth=self._depth + 1,
        )

    def _neighbour(self, name: str, path: str) -> bytes | None:
        """A path from the root may count from any folder above, since a site can lie in any."""
        above = name.split("/")[:-1]
        for depth in range(len(above), -1 if path.startswith("/") else len(above) - 1, -1):
            entry = self._by_key.get(
                _key(posixpath.normpath("/".join([".", *above[:depth], path])))
            )
            if entry and entry.file_size <= LARGEST_NEIGHBOUR:
                if not self._allowance.take_neighbour(entry.file_size):
                    return None
                try:
                    with self._archive.open(entry) as packed:
                        content = packed.read(entry.file_size)
                except (*_UNREADABLE, RuntimeError, OSError):
                    return None
                # A font has no scrubber, and a page needs it.
                is_font = entry.filename.lower().endswith(_FONTS)
                return content if is_font or not self._is_withheld(io.BytesIO(content)) else None
        return None

    def _is_withheld(self, file: io.BufferedReader | io.BytesIO) -> bool:
        return (
            bool(self._withheld)
            and hashlib.file_digest(file, "sha256").hexdigest() in self._withheld
        )

    def _add_json(self, content: dict[str, Any]) -> int:
        return self._parts.add(json.dumps(content).encode(), ".json", "application/json")


def _is_folder(entry: zipfile.ZipInfo) -> bool:
    return entry.filename.endswith(("/", "\\"))


def _name(entry: zipfile.ZipInfo) -> str:
    """For showing only: no member is ever written under its own name."""
    name = entry.filename
    if not entry.flag_bits & 0x800:
        # macOS writes UTF-8 without saying so.
        try:
            name = name.encode("cp437").decode()
        except UnicodeError:
            name = entry.filename
    steps = [step for step in re.split(r"[/\\]", name[-LONGEST_NAME:]) if step not in ("", ".")]
    return "/".join(steps) or "(no name)"


def _key(name: str) -> str:
    """Authors' own computers mostly ignore case, and how an accent is composed."""
    return unicodedata.normalize("NFC", name).casefold()


def _in_order(name: str) -> list[tuple[bool, str, str]]:
    """Folders before files, and 2 before 10."""
    steps = name.split("/")
    return [
        (at == len(steps), re.sub(r"\d+", lambda number: number[0].zfill(12), _key(step)), step)
        for at, step in enumerate(steps, start=1)
    ]
