"""The job that checks or imports an upload."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db.models import Count, Max
from django.utils import timezone

from blindgrade.errors import Refusal
from tasks.jobs.attempts import Attempt
from tasks.models import TaskVersion
from tasks.sources.importing import find_task_set, import_deliverables, import_tasks
from tasks.sources.importing.report import ImportRefused, ImportReport, Problem
from tasks.sources.models import EXPERT, Origin, Upload
from tasks.sources.uploads import keeping

MOST_ENTRIES = 1000
"""Of each kind and outcome, in a stored report. Its counts and problems are whole."""
_PROGRESS_SECONDS = 0.5


def import_upload(attempt: Attempt) -> None:
    upload = Upload.objects.select_related("actor", "task_set").get(job_id=attempt.job_id)
    progress = _Progress(upload, attempt)
    held = _held_now(upload)
    if not upload.dry_run and upload.checked_against not in ("", held):
        upload.dry_run = upload.set_changed = True
    if upload.dry_run:
        upload.checked_against = held
    try:
        with _source_of(upload, progress) as path:
            report = _import(upload, path, progress)
    except ImportRefused as refusal:
        report, upload.is_refused = refusal.report, True
    except Refusal as refusal:
        report, upload.is_refused = _report_of(refusal, upload), True
    with attempt.finishing():
        upload.report = report.as_json(most_entries=MOST_ENTRIES)
        upload.task_set, upload.touched_at = report.task_set or upload.task_set, timezone.now()
        upload.save()
    if not upload.dry_run and not upload.is_refused:
        keeping.remove(upload)


class _Progress:
    def __init__(self, upload: Upload, attempt: Attempt) -> None:
        self._row, self._attempt = Upload.objects.filter(pk=upload.pk), attempt
        self._stage, self._written_at = "", 0.0

    def __call__(self, stage: str, done: int, steps: int) -> None:
        """It raises `Superseded` once the import is discarded, which ends the work."""
        if stage != self._stage or time.monotonic() - self._written_at > _PROGRESS_SECONDS:
            with self._attempt.writing():
                self._row.update(stage=stage, steps_done=done, steps=steps)
            self._stage, self._written_at = stage, time.monotonic()


@contextmanager
def _source_of(upload: Upload, progress: _Progress) -> Iterator[Path]:
    with keeping.on_disk(upload, progress=lambda *at: progress("Fetching the upload", *at)) as path:
        yield path


def _import(upload: Upload, path: Path, progress: _Progress) -> ImportReport:
    def advance(done: int, steps: int) -> None:
        progress("Reading the files", done, steps)

    if upload.kind == Upload.Kind.TASKS:
        return import_tasks(
            path=path,
            set_name=upload.set_name,
            actor=upload.actor,
            dry_run=upload.dry_run,
            progress=advance,
        )
    if upload.task_set is None:
        raise Refusal(f"The set “{upload.set_name}” has been deleted.")
    return import_deliverables(
        path=path,
        task_set=upload.task_set,
        system_name=upload.system_name,
        sample=upload.sample,
        replace=upload.replace,
        actor=upload.actor,
        dry_run=upload.dry_run,
        progress=advance,
    )


def _held_now(upload: Upload) -> str:
    """Versions and origins are only ever added, so their numbers stand for all that they hold."""
    task_set = find_task_set(upload.set_name)
    if task_set is None:
        return "no set"
    versions = TaskVersion.objects.filter(task__task_set=task_set)
    origins = Origin.objects.filter(
        version__task__task_set=task_set,
        system__name=upload.system_name or EXPERT,
        sample=upload.sample,
    )
    marks = [rows.aggregate(Count("pk"), Max("pk")).values() for rows in (versions, origins)]
    return " ".join(str(number) for mark in marks for number in mark)


def _report_of(refusal: Refusal, upload: Upload) -> ImportReport:
    return ImportReport(
        task_set=upload.task_set,
        system_name=upload.system_name or EXPERT,
        dry_run=upload.dry_run,
        problems=tuple(Problem(line) for line in str(refusal).splitlines()),
    )
