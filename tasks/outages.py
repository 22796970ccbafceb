"""Faults that pass: the database or the bucket is away, or a disk is full.

They say nothing about the work that met them. So a job waits, a page answers 503, and no result
is stored. They are told by an error's causes, whatever it has been wrapped in since.
"""

import sqlite3
import sys
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import TypeVar

from django.conf import settings
from django.db import OperationalError, connection

from blindgrade import disks
from blindgrade.errors import causes_of

T = TypeVar("T")

RETRY_SECONDS = 0.5
# Lost connections, shutdowns and starts, too many connections, and a standby after a failover.
_POSTGRESQL_IS_AWAY = ("08", "57P", "53300", "25006")
_POSTGRESQL_IS_FULL = "53100"
_BUCKET_IS_FULL = 507
_BUCKET_NEVER_CAN = (501, 505)


class Outage(Enum):
    """The words are the same whatever was asked for, so they cannot tell two deliverables apart."""

    DATABASE = "Blindgrade cannot reach its database."
    BUSY = "The database is busy with a long write, such as an import."
    BUCKET = "Blindgrade cannot reach the store that holds its files."
    DISK = "A disk that Blindgrade writes to is full."


class BucketIsAway(Exception):
    """Known from another request, so this one was not sent."""


def outage_behind(error: BaseException | None) -> Outage | None:
    if error is None:
        return None
    return next(filter(None, map(_outage_of, causes_of(error))), None)


def described(error: BaseException) -> str:
    """For a log or a terminal: the outage, and what the service itself said, on one line."""
    for cause in causes_of(error):
        if outage := _outage_of(cause):
            said = str(cause).strip().partition("\n")[0].rstrip(".")
            return f"{outage.value} ({' '.join(said.split())})"
    return f"{type(error).__name__}: {error}"


def pass_on_outage(error: BaseException) -> None:
    """Call it before storing an error as the outcome of some work."""
    if outage_behind(error):
        raise error


def outwait(
    step: Callable[[], T], *, only: Collection[Outage] = (*Outage,), seconds: float = float("inf")
) -> T:
    """Take a step again and again while an outage stops it. It must be safe to take twice."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return step()
        except Exception as error:
            outage = outage_behind(error)
            can_repeat = outage and outage in only and not connection.in_atomic_block
            if not can_repeat or time.monotonic() >= deadline:
                raise
        connection.close()
        time.sleep(RETRY_SECONDS)


def _outage_of(error: BaseException) -> Outage | None:
    if isinstance(error, OSError) and error.errno in disks.NO_ROOM:
        return Outage.DISK
    if isinstance(error, OperationalError) and str(error) == "database is locked":
        return Outage.BUSY
    if isinstance(error, sqlite3.Error):
        return _of_sqlite(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    # Neither library is loaded where it is not used.
    if (psycopg := sys.modules.get("psycopg")) and isinstance(error, psycopg.Error):
        if error.sqlstate == _POSTGRESQL_IS_FULL:
            return Outage.DISK
        if error.sqlstate:
            return Outage.DATABASE if error.sqlstate.startswith(_POSTGRESQL_IS_AWAY) else None
        # With no state, the server did not answer.
        return Outage.DATABASE if isinstance(error, psycopg.OperationalError) else None
    return Outage.BUCKET if isinstance(error, BucketIsAway) else _of_the_bucket(error)


def _of_sqlite(code: int) -> Outage | None:
    if code == sqlite3.SQLITE_BUSY:
        return Outage.BUSY
    if code == sqlite3.SQLITE_FULL:
        return Outage.DISK
    if code not in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
        return None
    # It says only "disk I/O error" when there is no room for the index of its log.
    with suppress(OSError):
        if disks.is_full(Path(settings.BLINDGRADE_HOME)):
            return Outage.DISK
    return Outage.DATABASE


def _of_the_bucket(error: BaseException) -> Outage | None:
    """A wrong key, certificate or bucket does not pass by itself, and so is no outage."""
    if not (boto := sys.modules.get("botocore.exceptions")):
        return None
    transfer = sys.modules.get("s3transfer.exceptions")
    if isinstance(error, boto.ClientError):
        status: int = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        if status == _BUCKET_IS_FULL:
            return Outage.DISK
        is_away = status in (408, 429) or (status >= 500 and status not in _BUCKET_NEVER_CAN)
    elif isinstance(error, boto.SSLError):
        is_away = "EOF" in str(error)  # a dropped connection
    elif transfer and isinstance(error, transfer.RetriesExceededError):
        is_away = True
    else:
        lost = boto.ConnectionError | boto.HTTPClientError | boto.IncompleteReadError
        is_away = isinstance(error, lost)
    return Outage.BUCKET if is_away else None
