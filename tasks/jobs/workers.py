"""Which workers are up."""

import os
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from tasks.models import Lane, Worker

SILENT_AFTER = timedelta(seconds=15)
MOST_DEFAULT_PROCESSES = 4  # each may hold a LibreOffice of about 300 MB
DEFAULT_THREADS = 32  # model jobs mostly wait for an answer


def default_processes() -> int:
    return min(os.cpu_count() or 1, MOST_DEFAULT_PROCESSES)


def workers_up(lane: Lane) -> QuerySet[Worker]:
    return Worker.objects.filter(lane=lane, seen_at__gt=timezone.now() - SILENT_AFTER)


def a_worker_is_up(lane: Lane = Lane.FILES) -> bool:
    return workers_up(lane).exists()


def report_alive(*, name: str, lane: Lane = Lane.FILES, why_no_sandbox: str = "") -> None:
    now = timezone.now()
    if not Worker.objects.filter(name=name).update(seen_at=now, why_no_sandbox=why_no_sandbox):
        Worker.objects.filter(seen_at__lt=now - SILENT_AFTER).delete()
        Worker.objects.create(name=name, lane=lane, why_no_sandbox=why_no_sandbox, seen_at=now)


def report_gone(*, name: str) -> None:
    Worker.objects.filter(name=name).delete()
