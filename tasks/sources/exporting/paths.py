"""Where each file goes. A name is kept as it is, so files that share one get folders apart."""

import hashlib
import re
import unicodedata
from collections import Counter
from pathlib import PurePosixPath

from tasks.models import Blob
from tasks.sources.importing.drafts import Blobs, ListedFile

_MOST_NAME_BYTES = 255
_PLAIN_ID = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)\w([\w. -]{0,58}\w)?", re.IGNORECASE)


class Paths:
    def __init__(self, blobs: Blobs) -> None:
        self.files: dict[str, Blob] = {}
        self.renamed: list[str] = []
        """Names that no folder can hold."""
        self._blobs = blobs
        self._task_folders: set[str] = set()

    def by_content(self, column: str, files: list[ListedFile]) -> list[str]:
        """A set's layout, <column>/<32 hex>/<name>. A file that tasks share is written once."""
        repeats: Counter[str] = Counter()
        paths = []
        for file in files:
            identity = f"{self._blobs[file.path].sha256}/{file.name}"
            repeats[identity] += 1
            folder = _digest(f"{identity}/{repeats[identity]}")
            paths.append(self._put(f"{column}/{folder}/{self._name_of(file)}", file))
        return paths

    def by_task(self, task_id: str, files: list[ListedFile]) -> list[str]:
        """A submission's layout, deliverable_files/<task id>/<name>."""
        if not files:
            return []
        is_plain = _PLAIN_ID.fullmatch(task_id) and _folded(task_id) not in self._task_folders
        folder = task_id if is_plain else _digest(task_id)
        self._task_folders.add(_folded(folder))
        names = [self._name_of(file) for file in files]
        taken = {_folded(name) for name in names}
        free = (str(number) for number in range(2, 2 * len(names) + 2) if str(number) not in taken)
        seen, paths = set(), []
        for name, file in zip(names, files, strict=True):
            apart = f"{next(free)}/" if _folded(name) in seen else ""
            seen.add(_folded(name))
            paths.append(self._put(f"deliverable_files/{folder}/{apart}{name}", file))
        return paths

    def _put(self, path: str, file: ListedFile) -> str:
        self.files[path] = self._blobs[file.path]
        return path

    def _name_of(self, file: ListedFile) -> str:
        name = re.sub(r"[/\\\0\r]", "_", file.name) if file.name.strip(". ") else "file"
        if len(name.encode()) > _MOST_NAME_BYTES:
            ending = PurePosixPath(name).suffix[:16]
            room = _MOST_NAME_BYTES - len(ending.encode())
            name = name.encode()[:room].decode(errors="ignore") + ending
        if name != file.name:
            self.renamed.append(file.name)
        return name


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _folded(name: str) -> str:
    """As Windows and macOS compare names."""
    return unicodedata.normalize("NFC", name).casefold().rstrip(". ")
