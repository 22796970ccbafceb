"""Watching a running command for the limits that the kernel does not keep for us."""

import time
from collections.abc import Callable
from pathlib import Path

from blindgrade.sandbox.command import Command
from blindgrade.sandbox.output import Ending, HeadAndTail
from blindgrade.sandbox.usage import (
    DiskUse,
    deleted_but_open,
    disk_use,
    holds_more_memory,
    processes_under,
)

SECONDS_BETWEEN_LOOKS = 0.1
MOST_OUTPUT_BYTES = 256 << 20
# Measuring many files takes the worker's time, so it may use one part in so many.
REST_PER_WORK = 20


def watch(
    command: Command,
    printed: HeadAndTail,
    *,
    seconds: float,
    should_stop: Callable[[], bool],
    memory_bytes: int,
    folder: Path,
    disk: DiskUse,
) -> Ending:
    """Returns when the command has ended, or with the reason to end it."""
    now = time.monotonic()
    deadline = now + seconds
    next_look = next_measure = now + SECONDS_BETWEEN_LOOKS
    while command.listen(min(next_look, deadline) - now):
        now = time.monotonic()
        if printed.seen > MOST_OUTPUT_BYTES:
            return "output"
        if now >= deadline:
            return "time"
        if now < next_look:
            continue
        if should_stop():
            return "stopped"
        processes = processes_under(command.first_pid)
        if holds_more_memory(processes, memory_bytes):
            return "memory"
        if now >= next_measure:
            before = time.thread_time()
            if (disk_use(folder) + deleted_but_open(processes)).exceeds(disk):
                return "disk"
            next_measure = now + REST_PER_WORK * (time.thread_time() - before)
        now = time.monotonic()
        next_look = now + SECONDS_BETWEEN_LOOKS
    return ""
