"""Reaching into a folder that untrusted code has written, where a link resolves on the host.

Every step is taken from an open folder and never through a link.
"""

import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO

DEEPEST = 40
Parts = tuple[str, ...]


class NotRegular(OSError):
    """Says what stands where a file or a folder was expected."""


def kind_of(mode: int) -> str:
    kinds = {
        stat.S_IFREG: "a file",
        stat.S_IFDIR: "a folder",
        stat.S_IFLNK: "a symbolic link",
        stat.S_IFIFO: "a named pipe",
        stat.S_IFSOCK: "a socket",
    }
    return kinds.get(stat.S_IFMT(mode), "a device")


def open_file(root: Path, parts: Parts) -> BinaryIO:
    with _folder(root, parts[:-1]) as folder:
        return os.fdopen(_open(folder, parts[-1], stat.S_IFREG), "rb")


def write_file(root: Path, parts: Parts, content: IO[bytes], *, owner: int) -> os.stat_result:
    with _folder(root, parts[:-1], make_for=owner) as folder:
        with suppress(FileNotFoundError):
            os.unlink(parts[-1], dir_fd=folder)
        made = os.open(parts[-1], os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644, dir_fd=folder)
    with os.fdopen(made, "wb") as file:
        os.fchown(made, owner, owner)
        shutil.copyfileobj(content, file, 1 << 20)
        file.flush()
        return os.fstat(made)


def walk(root: Path, parts: Parts = ()) -> Iterator[tuple[Parts, os.stat_result]]:
    """Everything in a folder, by its path from there, down to DEEPEST levels."""
    with _folder(root, parts) as folder:
        yield from _walk(folder, ())


def _walk(folder: int, above: Parts) -> Iterator[tuple[Parts, os.stat_result]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            # A running command may remove or replace anything at any moment.
            with suppress(FileNotFoundError, NotRegular, PermissionError):
                parts, status = (*above, entry.name), entry.stat(follow_symlinks=False)
                yield parts, status
                if stat.S_ISDIR(status.st_mode) and len(parts) < DEEPEST:
                    inner = _open(folder, entry.name, stat.S_IFDIR)
                    try:
                        yield from _walk(inner, parts)
                    finally:
                        os.close(inner)


@contextmanager
def _folder(root: Path, parts: Sequence[str], *, make_for: int | None = None) -> Iterator[int]:
    with ExitStack() as opened:
        folder = _open(None, str(root), stat.S_IFDIR)
        opened.callback(os.close, folder)
        for name in parts:
            if make_for is not None:
                os.fchmod(folder, 0o755)
                with suppress(FileExistsError):
                    os.mkdir(name, 0o755, dir_fd=folder)
                    os.chown(name, make_for, make_for, dir_fd=folder, follow_symlinks=False)
            folder = _open(folder, name, stat.S_IFDIR)
            opened.callback(os.close, folder)
        if make_for is not None:
            os.fchmod(folder, 0o755)
        yield folder


def _open(folder: int | None, name: str, kind: int) -> int:
    # O_PATH pins the thing itself: it needs no permission and does not wake a pipe or a device.
    pinned = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
    try:
        mode = os.fstat(pinned).st_mode
        if stat.S_IFMT(mode) != kind:
            raise NotRegular(f"{name} is {kind_of(mode)}, not {kind_of(kind)}")
        same = Path(f"/proc/self/fd/{pinned}")
        needed = 0o500 if kind == stat.S_IFDIR else 0o400
        if mode & needed != needed:
            same.chmod(mode & 0o777 | needed)
        return os.open(same, os.O_RDONLY)
    finally:
        os.close(pinned)
