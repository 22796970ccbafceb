"""Many threads, few database connections.

A model job waits for minutes and writes for milliseconds. Its threads take turns, so that a worker
holds a handful of PostgreSQL's connections, and is one writer among SQLite's and not dozens.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

MOST_CONNECTIONS = 4

_turns: threading.Semaphore | None = None
_mine = threading.local()


def take_turns_in_this_process() -> None:
    global _turns
    _turns = threading.Semaphore(1 if connection.vendor == "sqlite" else MOST_CONNECTIONS)


@contextmanager
def database_turn() -> Iterator[None]:
    """A job in the models lane makes every query in here, and waits for nothing else in here."""
    if _turns is None or getattr(_mine, "has_turn", False):
        yield
        return
    with _turns:
        _mine.has_turn = True
        try:
            yield
        finally:
            _mine.has_turn = False
            if connection.vendor != "sqlite":
                connection.close()
