"""A workshop's folder: the one place where it can write."""

import fcntl
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

PREFIX = "blindgrade-workshop-"


class WorkshopFolder:
    """Locked while it is in use, so that one left by a killed process can be told and removed."""

    def __init__(self) -> None:
        _remove_abandoned()
        self._private = Path(tempfile.mkdtemp(prefix=PREFIX))
        self._lock = os.open(self._private, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        self.path = self._private / "tmp"
        self.path.mkdir()
        # The workshop may be another user. The private folder above keeps everyone else out.
        self.path.chmod(0o1777)

    def remove(self) -> None:
        shutil.rmtree(self._private, ignore_errors=True)
        self.let_go()

    def let_go(self) -> None:
        if self._lock >= 0:
            os.close(self._lock)
            self._lock = -1


def _remove_abandoned() -> None:
    # One without `tmp` is just being made, and not yet locked.
    for inner in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/tmp"):
        with suppress(OSError):
            lock = os.open(inner.parent, os.O_RDONLY | os.O_NOFOLLOW)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if os.fstat(lock).st_uid == os.geteuid():
                    shutil.rmtree(inner.parent)
            finally:
                os.close(lock)
