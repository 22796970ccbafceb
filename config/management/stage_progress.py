import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from config.management.base import say
from config.operations.progress import Advance

_LOG_SECONDS = 10


@contextmanager
def stage_progress(name: str, total: int, unit: str) -> Iterator[Advance]:
    """A bar on a terminal, and a line now and then in a log."""
    if not sys.stderr.isatty():
        yield _logging(name, total)
        return
    with tqdm(desc=name, total=total, unit=unit, unit_scale=unit == "B") as bar:
        yield bar.update
        bar.update(max(total - bar.n, 0))


def _logging(name: str, total: int) -> Advance:
    done, said_at = 0, time.monotonic()

    def advance(more: int) -> None:
        nonlocal done, said_at
        done += more
        if time.monotonic() - said_at > _LOG_SECONDS:
            say(f"{name}: {done / max(total, done, 1):.0%}")
            said_at = time.monotonic()

    say(f"{name}…")
    return advance
