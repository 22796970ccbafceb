"""Telling a full disk from a fault of the file or the model that met it."""

import errno
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from blindgrade.errors import causes_of

LEAST_FREE_BYTES = 4 << 20
SECONDS_BETWEEN_LOOKS = 0.02
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


def no_room(folder: Path | None = None) -> OSError:
    return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), folder and str(folder))


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free


def is_full(folder: Path) -> bool:
    return free_bytes(folder) < LEAST_FREE_BYTES


@contextmanager
def watching(folder: Path) -> Iterator[threading.Event]:
    """Set if the disk is full at any time in the block.

    One look at the end would miss it: a program that fails often removes its files, and a job that
    is put off always does.
    """
    was_full, is_over = threading.Event(), threading.Event()

    def look() -> None:
        with suppress(OSError):  # the folder is gone
            if is_full(folder):
                was_full.set()

    def keep_looking() -> None:
        while not is_over.wait(SECONDS_BETWEEN_LOOKS):
            look()

    look()
    looking = threading.Thread(target=keep_looking, daemon=True)
    looking.start()
    try:
        yield was_full
    finally:
        is_over.set()
        looking.join()
        look()


def met_a_full_disk(error: BaseException) -> bool:
    return any(isinstance(one, OSError) and one.errno in NO_ROOM for one in causes_of(error))
