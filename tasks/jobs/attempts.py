"""Running a job so that it finishes once, whatever is killed or sent twice."""

import logging
import secrets
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from blindgrade import disks
from blindgrade.errors import Refusal
from tasks.jobs.heartbeats import heartbeat, winding_down
from tasks.jobs.queueing import is_due, release_waiting_jobs
from tasks.jobs.turns import database_turn
from tasks.models import Job, Throttle
from tasks.outages import Outage, described, outage_behind, outwait

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
ABANDONED_AFTER = timedelta(seconds=30)
SHORTEST_REST_SECONDS, LONGEST_REST_SECONDS = 5, 60
LONGEST_REST_FOR_ROOM_SECONDS = 3600


class Superseded(Exception):
    """This attempt was given up for dead, and the job is another's now."""


@dataclass(frozen=True)
class Attempt:
    job_id: int
    token: str
    interrupted: threading.Event = field(default_factory=threading.Event, compare=False)
    """Set when the job is cancelled or taken over, or its worker must end. Long work watches it."""
    waited_for_room: float = field(default=0, compare=False)
    """If the last attempt met a full disk: the seconds from its start to the end of its rest."""

    def own_job(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job_id, state=Job.State.RUNNING, attempt_token=self.token)

    @contextmanager
    def finishing(self, *, error: str = "") -> Iterator[None]:
        """A handler writes its result in here: it commits with the job's end, or not at all."""
        state = Job.State.FAILED if error else Job.State.DONE
        with self._writing(state=state, error=error, finished_at=timezone.now()):
            yield

    @contextmanager
    def writing(self, *, is_progress: bool = False) -> Iterator[None]:
        """For a step on the way, which commits only while the job is still this attempt's.

        A job that makes progress is not failing, so its count of attempts starts again.
        """
        afresh = {"attempts": 1} if is_progress else {}
        with self._writing(heartbeat_at=timezone.now(), **afresh):
            yield

    def postpone(self, *, seconds: float = 0, cause: str = "") -> None:
        """Give up the job's place, at no cost in attempts. The handler then returns."""
        later = timezone.now() + timedelta(seconds=seconds) if seconds else None
        self._hand_back(state=Job.State.QUEUED, not_before=later, error=cause)

    def pause(self, *, cause: str = "") -> None:
        """As `postpone`, but until `resume_jobs`."""
        self._hand_back(state=Job.State.PAUSED, error=cause)

    def _hand_back(self, **values: object) -> None:
        self.own_job().update(attempts=F("attempts") - 1, sent_at=None, **values)

    @contextmanager
    def _writing(self, **values: object) -> Iterator[None]:
        def begin() -> ExitStack:
            with ExitStack() as entered:
                entered.enter_context(database_turn())
                entered.enter_context(transaction.atomic())
                if not self.own_job().update(**values):
                    raise Superseded
                return entered.pop_all()

        # Not a full disk, which this job's own files may have filled.
        with outwait(begin, only=[Outage.DATABASE]):
            yield


def claim_job(job_id: int, *, token: str = "") -> Attempt | None:
    """None if the job is another's, or must wait. Waiting costs no attempt."""
    job = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    found = job.only("throttle", "error", "started_at", "not_before").first()
    waited = 0.0
    if found and found.error == Outage.DISK.value and found.not_before and found.started_at:
        waited = (found.not_before - found.started_at).total_seconds()
    attempt = Attempt(job_id, token or secrets.token_hex(16), waited_for_room=waited)
    if found is None:
        # A claim may have been committed, and the database's answer lost.
        return attempt if token and attempt.own_job().exists() else None
    with transaction.atomic():
        if _has_room(found.throttle_id) and job.filter(is_due()).update(
            state=Job.State.RUNNING,
            attempts=F("attempts") + 1,
            attempt_token=attempt.token,
            is_interrupted=False,
            started_at=timezone.now(),
            heartbeat_at=timezone.now(),
        ):
            return attempt
        job.update(sent_at=None)  # so that it is announced again when its turn comes
    return None


def _has_room(throttle_id: int | None) -> bool:
    """The throttle stays locked until the caller's transaction ends."""
    if throttle_id is None:
        return True
    throttle = Throttle.objects.select_for_update(no_key=True).get(pk=throttle_id)
    return Job.objects.filter(state=Job.State.RUNNING, throttle=throttle).count() < throttle.limit


def run_job(job_id: int) -> None:
    token = secrets.token_hex(16)

    def claim() -> Attempt | None:
        with database_turn():
            return None if winding_down.is_set() else claim_job(job_id, token=token)

    if (attempt := outwait(claim)) is None:
        return
    with heartbeat(job_id, attempt.token, attempt.interrupted):
        if conclusion := _handle(attempt):
            _take_patiently(conclusion)
    _take_patiently(partial(release_waiting_jobs, after=job_id))


def _take_patiently(step: Callable[[], object]) -> None:
    def in_turn() -> None:
        with database_turn():
            step()

    outwait(in_turn)


def _handle(attempt: Attempt) -> Callable[[], object] | None:
    """Returns what is left to write if the handler failed. By then its files are removed."""
    began = time.monotonic()
    try:
        with database_turn():
            kind = Job.objects.values_list("kind", flat=True).get(pk=attempt.job_id)
        import_string(settings.JOB_HANDLERS[kind])(attempt)
    except Superseded:
        logger.warning(
            "Job %s was taken over or deleted, so this attempt's result is dropped.", attempt.job_id
        )
    except Exception as error:
        if outage := outage_behind(error):
            logger.warning("Job %s waits. %s", attempt.job_id, described(error))
            rest = min(max(time.monotonic() - began, SHORTEST_REST_SECONDS), LONGEST_REST_SECONDS)
            # With its files gone there is room again, so it may be what fills the disk for all.
            if outage is Outage.DISK and not _a_disk_is_still_full():
                rest = max(rest, min(2 * attempt.waited_for_room, LONGEST_REST_FOR_ROOM_SECONDS))
            return partial(attempt.postpone, seconds=rest, cause=outage.value)
        if isinstance(error, Refusal):
            return partial(_fail, attempt.own_job(), error=str(error))
        logger.exception("Job %s failed.", attempt.job_id)
        return partial(_retry_or_fail, attempt.own_job(), error=described(error))
    except BaseException:
        attempt.postpone()  # stopped on purpose, which is not the job's fault
        raise
    return None


def _a_disk_is_still_full() -> bool:
    with suppress(OSError):
        folders = settings.BLINDGRADE_HOME, settings.FILE_UPLOAD_TEMP_DIR, tempfile.gettempdir()
        return any(disks.is_full(Path(folder)) for folder in folders)
    return True


def end_waits_for_room() -> None:
    """For a worker that starts: whoever has made room need not wait for the rests to end."""
    resting = Job.objects.filter(state=Job.State.QUEUED, error=Outage.DISK.value)
    resting.update(not_before=None)


def recover_abandoned_jobs() -> None:
    abandoned = Job.objects.filter(
        state=Job.State.RUNNING, heartbeat_at__lt=timezone.now() - ABANDONED_AFTER
    )
    if abandoned.exists():
        _retry_or_fail(
            abandoned,
            error=f"The worker stopped {MOST_ATTEMPTS} times while on this job. "
            "It may have run out of memory or time.",
        )
    release_waiting_jobs()  # in case a process died between a job's end and its followers' release


def _retry_or_fail(jobs: QuerySet[Job], *, error: str) -> None:
    jobs.filter(attempts__lt=MOST_ATTEMPTS).update(state=Job.State.QUEUED, sent_at=None)
    _fail(jobs, error=error)


def _fail(jobs: QuerySet[Job], *, error: str) -> None:
    jobs.update(state=Job.State.FAILED, error=error, finished_at=timezone.now())
