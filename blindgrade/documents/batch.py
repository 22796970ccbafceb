"""Many files at once, on every core. One that fails does not stop the rest."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.workshop.pool import pool

Made = TypeVar("Made")

# Each workshop holds a LibreOffice of about 300 MB.
MOST_AT_ONCE = 8


@dataclass(frozen=True)
class Outcome(Generic[Made]):
    number: int
    """The file's place in the list, from 1."""
    source: Path
    made: Made | DocumentError


def work_through(
    sources: Sequence[Path], work: Callable[[int, Path], Made], *, at_once: int | None = None
) -> Iterator[Outcome[Made]]:
    """Call `work(number, source)` for each file, and yield the outcomes as they come."""

    def attempt(number: int, source: Path) -> Outcome[Made]:
        try:
            return Outcome(number, source, work(number, source))
        except DocumentError as error:
            return Outcome(number, source, error)

    # The largest go first, so that no core waits at the end for one long file.
    numbered = sorted(enumerate(sources, start=1), key=lambda item: -_size(item[1]))
    with ThreadPoolExecutor(at_once or min(_cores(), MOST_AT_ONCE)) as threads:
        attempts = [threads.submit(attempt, *item) for item in numbered]
        try:
            for done in as_completed(attempts):
                yield done.result()
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            pool.stop()
            raise


def _size(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
