"""A sandbox's folder on the host, and the user who works in it."""

import os
import random
import shutil
import subprocess
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from blindgrade.sandbox.bubblewrap import SEARCH_PATH

PREFIX = "blindgrade-sandbox-"
SECONDS_TO_LOCK = 60
# The process limit counts by user, so under root each sandbox needs its own. Neither Debian nor
# systemd gives these ids out, and a container has them.
_USERS = range(60706, 61184)
_busy: Counter[int] = Counter()
_choosing = threading.Lock()


class Premises:
    """The folder is locked for as long as its maker lives, which tells a sweeper to pass it by."""

    def __init__(self, parent: Path | None) -> None:
        if parent:
            parent.mkdir(parents=True, exist_ok=True)
        self.root = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent)).resolve()
        self.kit = self.root / "kit"
        self.writable = self.root / "writable"
        self.work = self.writable / "work"
        self.tmp = self.writable / "tmp"
        self._lock = _lock(self.root)
        with _choosing:
            self.user = min(random.sample(_USERS, len(_USERS)), key=_busy.__getitem__)
            _busy[self.user] += 1
        self.owner = self.user if os.geteuid() == 0 else -1
        """The user and group to give files to. Unless we are root, they stay ours."""

    def make_folders(self, *in_work: str) -> None:
        for folder in (self.work, self.tmp, *(self.work / name for name in in_work)):
            folder.mkdir(parents=True)
            os.chown(folder, self.owner, self.owner)

    def reopen(self) -> None:
        """Undo a `chmod` that would keep the next command from starting."""
        for folder in (self.work, self.tmp):
            folder.chmod(0o755)

    def remove(self) -> None:
        try:
            _remove(self.root)
        finally:
            os.close(self._lock)
            with _choosing:
                _busy[self.user] -= 1


def sweep_abandoned(parent: Path | None = None) -> int:
    """Remove the folders of sandboxes whose process has died, and say how many there were."""
    swept = 0
    for folder in Path(parent or tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):
            status = folder.lstat()
            if status.st_uid != os.geteuid() or time.time() - status.st_mtime < SECONDS_TO_LOCK:
                continue
            lock = _lock(folder)
            try:
                _remove(folder)
            finally:
                os.close(lock)
            swept += not folder.exists()
    return swept


def _lock(folder: Path) -> int:
    import fcntl  # noqa: PLC0415 (Windows has none, and imports this package)

    opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(opened)
        raise
    return opened


def _remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        # These two cope with closed folders and with any depth, and neither follows a link.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], env={"PATH": SEARCH_PATH}, capture_output=True)
