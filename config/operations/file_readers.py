"""A backup or a check reads files long after it listed them, so none is removed meanwhile.

Its notice is a lock that ends with its process. No grader or other job waits for it.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, connection

_LOCK = (int.from_bytes(b"bgfi"), 1)


@contextmanager
def reading_every_file() -> Iterator[None]:
    """Enter it before the files are listed."""
    if connection.vendor == "sqlite":
        with _notice() as notice:
            fcntl.flock(notice, fcntl.LOCK_SH)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock_shared(%s, %s)", _LOCK)
    try:
        yield
    finally:
        with suppress(Error), connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock_shared(%s, %s)", _LOCK)


def files_are_being_read() -> bool:
    if connection.vendor == "sqlite":
        with _notice() as notice:
            try:
                fcntl.flock(notice, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database "
            "WHERE datname = current_database() AND locktype = 'advisory' "
            "AND classid = %s AND objid = %s AND objsubid = 2",
            _LOCK,
        )
        return cursor.fetchone() is not None


@contextmanager
def _notice() -> Iterator[int]:
    """The data folder itself. A file that root's backup made could be closed to the server."""
    folder = os.open(settings.BLINDGRADE_HOME, os.O_RDONLY)
    try:
        yield folder
    finally:
        os.close(folder)
