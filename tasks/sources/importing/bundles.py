"""The folder or zip that is being imported, behind one interface.

A file is known by its path from the top of the bundle. Bytes of a name that are not UTF-8 are
kept as surrogates, as the operating system gives them.
"""

import contextlib
import os
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path, PurePosixPath
from typing import IO

from blindgrade.errors import Refusal

TOP = PurePosixPath()

_CLUTTER = {
    *("__macosx", ".ds_store", "thumbs.db", "desktop.ini", "icon\r"),
    *(".git", ".gitkeep", ".gitattributes", ".cache", ".ipynb_checkpoints", "__pycache__"),
}

# What Windows and older zip tools write names in, by region.
_LEGACY_ENCODINGS = (
    *("cp437", "cp850", "cp1252", "cp852", "cp1250", "cp866", "cp1251", "cp857", "cp737"),
    *("cp862", "cp720", "cp874", "cp932", "gbk", "cp949", "cp950"),
)


class Bundle(ABC):
    def __init__(self) -> None:
        self._folded: dict[PurePosixPath, dict[str, list[str]]] = {}

    @abstractmethod
    def names_in(self, folder: PurePosixPath) -> list[str]: ...

    @abstractmethod
    def is_folder(self, path: PurePosixPath) -> bool: ...

    @abstractmethod
    def open(self, path: PurePosixPath) -> AbstractContextManager[IO[bytes]]:
        """Stream a file. A refusal's message follows the file's name: "is damaged."."""

    def is_link(self, path: PurePosixPath) -> bool:
        return False

    def find(self, path: str, *, start: PurePosixPath) -> PurePosixPath | None:
        """Follow a path as a table spells it, which a file system may have spelled otherwise."""
        found = start
        for part in PurePosixPath(path).parts:
            if part == ".." and found != TOP:
                found = found.parent
            elif name := self._name_like(part, found):
                found /= name
            else:
                return None
        return found

    def _name_like(self, wanted: str, folder: PurePosixPath) -> str | None:
        if folder not in self._folded:
            self._folded[folder] = {}
            for name in self.names_in(folder):
                self._folded[folder].setdefault(_folded(name), []).append(name)
        folded = self._folded[folder]
        alike = folded.get(_folded(wanted), [])
        same = [name for name in alike if composed(name) == composed(wanted)]
        if wanted in alike:
            return wanted
        if len(closest := same or alike) == 1:
            return closest[0]
        legacy = _legacy_spellings(composed(wanted))
        return next((name for name in legacy if name in folded.get(_folded(name), [])), None)


class Folder(Bundle):
    def __init__(self, top: Path) -> None:
        super().__init__()
        self._top = top.resolve()
        # A snapshot in Hugging Face's cache is made of links into the blobs folder beside it.
        self._allowed = [self._top] + [
            folder.parent / "blobs"
            for folder in (self._top, *self._top.parents)
            if folder.name == "snapshots"
        ]

    def names_in(self, folder: PurePosixPath) -> list[str]:
        try:
            return sorted(entry.name for entry in (self._top / folder).iterdir())
        except PermissionError:
            if folder == TOP:
                raise Refusal("The folder cannot be read: permission is denied.") from None
            return []
        except OSError:
            return []

    def is_folder(self, path: PurePosixPath) -> bool:
        return os.path.isdir(self._top / path)  # noqa: PTH112 (Path.is_dir can raise)

    def is_link(self, path: PurePosixPath) -> bool:
        return (self._top / path).is_symlink()

    @contextlib.contextmanager
    def open(self, path: PurePosixPath) -> Iterator[IO[bytes]]:
        target = Path(os.path.realpath(self._top / path))
        if not any(target.is_relative_to(folder) for folder in self._allowed):
            raise Refusal("is a link that leads outside the folder. Put the file itself there.")
        try:
            if not target.is_file():
                raise Refusal("is a broken link, or not an ordinary file.")
            file = target.open("rb")
        except OSError as error:
            raise Refusal(f"cannot be read: {error.strerror}.") from None
        with file:
            yield file


def composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def is_clutter(name: str) -> bool:
    """What a file manager, an office program or Git leaves in a folder."""
    return name.startswith(("._", "~$", ".~lock.")) or name.lower() in _CLUTTER


def readable_name(name: str) -> str:
    """With no table to spell it, a name that is not UTF-8 is taken for Western Windows' own."""
    if name.isascii():
        return name
    raw = name.encode("utf-8", "surrogateescape")
    return raw.decode("cp850" if is_in_code_page(name) else "utf-8")


def is_in_code_page(name: str) -> bool:
    # Under a locale that is not UTF-8, a name in UTF-8 has surrogates too.
    again = name.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
    return bool(re.search("[\udc80-\udcff]", again))


def _folded(name: str) -> str:
    # Windows and macOS ignore case, and Windows drops a space from the end of a name.
    return composed(name).casefold().strip()


def _legacy_spellings(name: str) -> Iterator[str]:
    yield os.fsdecode(name.encode())  # under a locale that is not UTF-8
    for encoding in _LEGACY_ENCODINGS:
        with contextlib.suppress(UnicodeEncodeError):
            yield name.encode(encoding).decode("utf-8", "surrogateescape")
