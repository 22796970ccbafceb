"""Measuring what a sandbox holds, from outside it."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from blindgrade.sandbox import tree

_RESIDENT = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap|VmPTE):\s+(\d+) kB", re.MULTILINE)
_SHARE = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+) kB", re.MULTILINE)


@dataclass(frozen=True)
class DiskUse:
    size: int = 0
    files: int = 0
    too_deep: bool = False
    """Some folders lie below the depth that is measured."""

    def __add__(self, other: "DiskUse") -> "DiskUse":
        too_deep = self.too_deep or other.too_deep
        return DiskUse(self.size + other.size, self.files + other.files, too_deep)

    def __or__(self, other: "DiskUse") -> "DiskUse":
        too_deep = self.too_deep or other.too_deep
        return DiskUse(max(self.size, other.size), max(self.files, other.files), too_deep)

    def exceeds(self, other: "DiskUse") -> bool:
        return self | other != other


def disk_use(folder: Path) -> DiskUse:
    size = files = depth = 0
    for parts, status in tree.walk(folder):
        size += status.st_blocks * 512
        files += 1
        depth = max(depth, len(parts))
    return DiskUse(size, files, too_deep=depth >= tree.DEEPEST)


def processes_under(first: int) -> list[Path]:
    """The /proc folder of a living thread of each process in the sandbox that `first` leads."""
    inside = Path(f"/proc/{first}/root/proc")
    try:
        # Until bubblewrap has changed its root, this is the host's own list.
        if inside.stat().st_dev == Path("/proc").stat().st_dev:
            return []
        folders = [folder for folder in inside.iterdir() if folder.name.isdigit()]
    except OSError:
        return []
    return [thread for folder in folders for thread in _living_thread(folder)]


def _living_thread(process: Path) -> Iterator[Path]:
    # A process whose main thread has ended reports no memory and no files of its own.
    with suppress(OSError):
        if _total(_RESIDENT, process / "status"):
            yield process
            return
        for thread in (process / "task").iterdir():
            if _total(_RESIDENT, thread / "status"):
                yield thread
                return


def holds_more_memory(processes: list[Path], most_bytes: int) -> bool:
    resident = {process: _total(_RESIDENT, process / "status") for process in processes}
    if sum(resident.values()) <= most_bytes:
        return False
    # Forked workers share most of their pages. Dividing those up is exact, but slower.
    shares = (
        _total(_SHARE, process / "smaps_rollup") or _total(_RESIDENT, process / "status")
        for process in processes
    )
    return sum(shares) > most_bytes


def deleted_but_open(processes: list[Path]) -> DiskUse:
    sizes = {}
    for process in processes:
        with suppress(OSError), os.scandir(process / "fd") as descriptors:
            for descriptor in descriptors:
                with suppress(OSError):
                    status = descriptor.stat()
                    if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                        sizes[status.st_dev, status.st_ino] = status.st_blocks * 512
    return DiskUse(sum(sizes.values()), len(sizes))


def _total(pattern: re.Pattern[bytes], report: Path) -> int:
    try:
        return 1024 * sum(map(int, pattern.findall(report.read_bytes())))
    except OSError:
        return 0
