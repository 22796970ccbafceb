"""Putting jobs in the queue, and telling workers of them."""

import logging
from collections.abc import Iterable
from datetime import timedelta

from celery import current_app
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from tasks.jobs.workers import a_worker_is_up
from tasks.models import Job

logger = logging.getLogger(__name__)

MESSAGE = "blindgrade.run_job"
MESSAGES_IN_FLIGHT = 50
RESEND_AFTER = timedelta(seconds=60)


def queue_job(*, kind: str) -> Job:
    """Add a job. Call `wake_workers` after the last one of a batch."""
    return Job.objects.create(kind=kind)


def retry_jobs(*, job_ids: Iterable[int]) -> None:
    Job.objects.filter(pk__in=job_ids, state=Job.State.FAILED).update(
        state=Job.State.QUEUED, attempts=0, sent_at=None, error="", finished_at=None
    )
    wake_workers()


def wake_workers() -> None:
    transaction.on_commit(send_messages)


def send_messages() -> None:
    """Announce the oldest queued jobs. A message may be lost or doubled without harm."""
    if not a_worker_is_up():
        return
    now = timezone.now()
    oldest = Job.objects.filter(state=Job.State.QUEUED).order_by("id")[:MESSAGES_IN_FLIGHT]
    due = Job.objects.filter(
        Q(sent_at=None) | Q(sent_at__lt=now - RESEND_AFTER), pk__in=oldest.values("pk")
    )
    job_ids = sorted(due.values_list("pk", flat=True))
    try:
        for job_id in job_ids:
            current_app.send_task(MESSAGE, args=[job_id])
    except Exception as error:
        logger.warning("The broker cannot be reached, so jobs wait: %s", error)
    else:
        Job.objects.filter(pk__in=job_ids).update(sent_at=now)
