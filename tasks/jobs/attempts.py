"""Running a job so that it finishes once, whatever is killed or sent twice."""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from blindgrade.errors import Refusal
from tasks.jobs.queueing import release_waiting_jobs
from tasks.models import Job

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
HEARTBEAT_SECONDS = 5
ABANDONED_AFTER = timedelta(seconds=30)


class Superseded(Exception):
    """This attempt was given up for dead, and the job is another's now."""


@dataclass(frozen=True)
class Attempt:
    job_id: int
    token: str

    def own_job(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job_id, state=Job.State.RUNNING, attempt_token=self.token)

    @contextmanager
    def finishing(self, *, error: str = "") -> Iterator[None]:
        """A handler writes its result in here: it commits with the job's end, or not at all."""
        state = Job.State.FAILED if error else Job.State.DONE
        with transaction.atomic():
            if not self.own_job().update(state=state, error=error, finished_at=timezone.now()):
                raise Superseded
            yield


def claim_job(job_id: int) -> Attempt | None:
    token = secrets.token_hex(16)
    claimed = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
        state=Job.State.RUNNING,
        attempts=F("attempts") + 1,
        attempt_token=token,
        heartbeat_at=timezone.now(),
    )
    return Attempt(job_id, token) if claimed else None


def run_job(job_id: int) -> None:
    attempt = claim_job(job_id)
    if attempt is None:
        return
    try:
        handler = import_string(settings.JOB_HANDLERS[Job.objects.get(pk=job_id).kind])
        with _heartbeat(attempt):
            handler(attempt)
    except Superseded:
        logger.warning("Job %s was taken over, so this attempt's result is dropped.", job_id)
    except Refusal as refusal:
        attempt.own_job().update(
            state=Job.State.FAILED, error=str(refusal), finished_at=timezone.now()
        )
    except Exception as error:
        logger.exception("Job %s failed.", job_id)
        _retry_or_fail(attempt.own_job(), error=f"{type(error).__name__}: {error}")
    except BaseException:
        # Stopped on purpose, which is not the job's fault.
        attempt.own_job().update(state=Job.State.QUEUED, attempts=F("attempts") - 1, sent_at=None)
        raise
    release_waiting_jobs(after=job_id)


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
    jobs.update(state=Job.State.FAILED, error=error, finished_at=timezone.now())


@contextmanager
def _heartbeat(attempt: Attempt) -> Iterator[None]:
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            try:
                attempt.own_job().update(heartbeat_at=timezone.now())
            except DatabaseError as error:
                logger.warning("Job %s missed a heartbeat: %s", attempt.job_id, error)
            finally:
                connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
