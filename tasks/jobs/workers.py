"""Which workers are up."""

import os
from datetime import timedelta

from django.utils import timezone

from tasks.models import Worker

SILENT_AFTER = timedelta(seconds=15)
MOST_DEFAULT_PROCESSES = 4  # each may hold a LibreOffice of about 300 MB


def default_processes() -> int:
    return min(os.cpu_count() or 1, MOST_DEFAULT_PROCESSES)


def a_worker_is_up() -> bool:
    return Worker.objects.filter(seen_at__gt=timezone.now() - SILENT_AFTER).exists()


def report_alive(*, name: str) -> None:
    now = timezone.now()
    if not Worker.objects.filter(name=name).update(seen_at=now):
        Worker.objects.filter(seen_at__lt=now - SILENT_AFTER).delete()
        Worker.objects.create(name=name, seen_at=now)


def report_gone(*, name: str) -> None:
    Worker.objects.filter(name=name).delete()
