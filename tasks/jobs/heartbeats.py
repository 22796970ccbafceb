"""One thread that tends all the attempts of a process: it beats, and passes on interruptions."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from tasks.jobs.turns import database_turn
from tasks.models import Job
from tasks.outages import described

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5
LOOK_SECONDS = 0.5

winding_down = threading.Event()
"""Set once the process is to end. It then claims no job, and begins no paid request."""


class _Held(NamedTuple):
    job_id: int
    interrupted: threading.Event


_lock = threading.Lock()
_attempts: dict[str, _Held] = {}
_tending: threading.Thread | None = None


@contextmanager
def heartbeat(job_id: int, token: str, interrupted: threading.Event) -> Iterator[None]:
    global _tending
    with _lock:
        _attempts[token] = _Held(job_id, interrupted)
        if _tending is None:
            _tending = threading.Thread(target=_tend, daemon=True)
            _tending.start()
    try:
        yield
    finally:
        with _lock:
            del _attempts[token]


def wind_down(*, seconds: float) -> None:
    """Let answers that are on their way arrive, then hand every job back at no cost in attempts."""
    winding_down.set()
    _await_none(seconds * 0.8)
    for one in _held().values():
        one.interrupted.set()
    _await_none(seconds * 0.2)
    with database_turn():
        _running(_held()).update(state=Job.State.QUEUED, attempts=F("attempts") - 1, sent_at=None)


def _await_none(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while _attempts and time.monotonic() < deadline:
        time.sleep(0.05)


def _held() -> dict[str, _Held]:
    with _lock:
        return dict(_attempts)


def _running(held: dict[str, _Held]) -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.RUNNING, attempt_token__in=list(held))


def _tend() -> None:
    global _tending
    beat_at, is_failing = time.monotonic(), False
    seen: set[str] = set()
    while True:
        time.sleep(LOOK_SECONDS)
        with _lock:
            if not _attempts:
                _tending = None
                break
            # Most jobs end within one look, and need no tending.
            held = {token: one for token, one in _attempts.items() if token in seen}
            seen = set(_attempts)
        if not held:
            continue
        try:
            _pass_on_interruptions(held)
            if time.monotonic() - beat_at >= HEARTBEAT_SECONDS:
                _beat(held)
                beat_at, is_failing = time.monotonic(), False
        except Exception as error:
            if not is_failing:
                logger.warning("The running jobs missed a heartbeat. %s", described(error))
            is_failing = True
            connection.close()
    connection.close()


def _pass_on_interruptions(held: dict[str, _Held]) -> None:
    jobs = Job.objects.filter(pk__in=[one.job_id for one in held.values()])
    now = {job.pk: job for job in jobs.only("state", "attempt_token", "is_interrupted")}
    for token, one in held.items():
        job = now.get(one.job_id)
        if job and (job.is_interrupted or (job.state, job.attempt_token) != ("running", token)):
            one.interrupted.set()


def _beat(held: dict[str, _Held]) -> None:
    # It never waits for a row, so it cannot deadlock with a cancel that locks many.
    with transaction.atomic():
        unlocked = _running(held).select_for_update(no_key=True, skip_locked=True)
        Job.objects.filter(pk__in=unlocked.values("pk")).update(heartbeat_at=timezone.now())
