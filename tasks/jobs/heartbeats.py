"""One thread that tends all the attempts of a process: it beats, and passes on interruptions."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import Error, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from tasks.jobs.turns import database_turn
from tasks.models import Job

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5
LOOK_SECONDS = 0.5

winding_down = threading.Event()
"""Set once the process is to end. It then claims no job, and begins no paid request."""

_lock = threading.Lock()
_interruptions: dict[str, threading.Event] = {}
_tending: threading.Thread | None = None


@contextmanager
def heartbeat(token: str, interrupted: threading.Event) -> Iterator[None]:
    global _tending
    with _lock:
        _interruptions[token] = interrupted
        if _tending is None:
            _tending = threading.Thread(target=_tend, daemon=True)
            _tending.start()
    try:
        yield
    finally:
        with _lock:
            del _interruptions[token]


def wind_down(*, seconds: float) -> None:
    """Let answers that are on their way arrive, then hand every job back at no cost in attempts."""
    winding_down.set()
    _await_none(seconds * 0.8)
    for interrupted in _held().values():
        interrupted.set()
    _await_none(seconds * 0.2)
    with database_turn():
        _running(_held()).update(state=Job.State.QUEUED, attempts=F("attempts") - 1, sent_at=None)


def _await_none(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while _interruptions and time.monotonic() < deadline:
        time.sleep(0.05)


def _held() -> dict[str, threading.Event]:
    with _lock:
        return dict(_interruptions)


def _running(held: dict[str, threading.Event]) -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.RUNNING, attempt_token__in=list(held))


def _tend() -> None:
    global _tending
    beat_at = time.monotonic()
    seen: set[str] = set()
    while True:
        time.sleep(LOOK_SECONDS)
        with _lock:
            if not _interruptions:
                _tending = None
                break
            # Most jobs end within one look, and need no tending.
            held = {token: event for token, event in _interruptions.items() if token in seen}
            seen = set(_interruptions)
        if not held:
            continue
        try:
            _pass_on_interruptions(held)
            if time.monotonic() - beat_at >= HEARTBEAT_SECONDS:
                _beat(held)
                beat_at = time.monotonic()
        except Error as error:
            logger.warning("The running jobs missed a heartbeat: %s", error)
            connection.close()
    connection.close()


def _pass_on_interruptions(held: dict[str, threading.Event]) -> None:
    wanted = _running(held).filter(is_interrupted=False).values_list("attempt_token", flat=True)
    for token in held.keys() - set(wanted):
        held[token].set()


def _beat(held: dict[str, threading.Event]) -> None:
    # It never waits for a row, so it cannot deadlock with a cancel that locks many.
    with transaction.atomic():
        unlocked = _running(held).select_for_update(no_key=True, skip_locked=True)
        Job.objects.filter(pk__in=unlocked.values("pk")).update(heartbeat_at=timezone.now())
