"""Removing the stored files that nothing uses any longer. Any step of it can be repeated."""

import time
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Concat, Substr
from django.utils import timezone

from blindgrade.errors import Refusal
from config.operations import storage_owner
from config.operations.deleting.selection import Selection, copy_into, selecting
from config.operations.file_readers import files_are_being_read
from config.operations.stored_files import reaching_the_bucket
from tasks.discards import REMOVE_FILES, try_to_lock_shared_rows
from tasks.jobs.attempts import Attempt
from tasks.jobs.queueing import retry_jobs
from tasks.models import Blob, Discard, Job, Preparation
from tasks.sources.models import Upload
from tasks.sources.uploads import keeping

WAIT_SECONDS = 30
REMEMBERED_FOR = timedelta(days=30)
_FILES_A_STEP = 200
_SECONDS_A_STEP = 0.2  # on SQLite, graders wait for a step


def discard_files(selection: Selection) -> bool:
    """In the transaction that deletes their rows. Says whether there are any."""
    blobs = selection.rows(Blob).annotate(name=Concat(Substr("pk", 1, 2), Value("/"), "pk"))
    uploads = selection.rows(Upload).exclude(storage_name="")
    if not (blobs.exists() or uploads.exists()):
        return False
    Discard.objects.filter(removed_at__lt=timezone.now() - REMEMBERED_FOR).delete()
    copy_into(Discard, ["storage_name"], blobs.values_list("name"))
    copy_into(Discard, ["storage_name"], uploads.values_list("storage_name"))
    return True


def files_to_remove() -> QuerySet[Discard]:
    return Discard.objects.filter(removed_at=None)


def retry_removals() -> None:
    failed = Job.objects.filter(kind=REMOVE_FILES, state=Job.State.FAILED)
    retry_jobs(job_ids=list(failed.values_list("pk", flat=True)))


def remove_files(attempt: Attempt) -> None:
    is_swept = _delete_unheld_preparations(attempt)
    if files_to_remove().exists():
        with reaching_the_bucket():
            storage_owner.claim_if_unmarked()
            if cause := storage_owner.why_not_ours():
                raise Refusal(cause)
    while first := _unwanted().first():
        with reaching_the_bucket():
            default_storage.exists(first.pk)  # an outage shows here, with no lock held
            if not _remove_some(attempt):
                break
        time.sleep(0.02)  # so that another writer gets its turn
    if not is_swept or files_to_remove().exists():
        attempt.postpone(seconds=WAIT_SECONDS)
    else:
        with attempt.finishing():
            pass


def _delete_unheld_preparations(attempt: Attempt) -> bool:
    """Those of files that authors took away again. False if it must wait for a writer."""
    if not Selection().unheld(Preparation.objects.all()).exists():
        return True
    with attempt.writing(), selecting() as selection:
        if not try_to_lock_shared_rows():
            return False
        selection.add_unheld(Preparation.objects.all())
        selection.follow()
        discard_files(selection)
        selection.delete()
    return True


def _unwanted() -> QuerySet[Discard]:
    return files_to_remove().filter(Q(wanted_until=None) | Q(wanted_until__lt=timezone.now()))


def _remove_some(attempt: Attempt) -> bool:
    """Their rows stay locked meanwhile, so whoever wants the same bytes looks only afterwards."""
    with attempt.writing(is_progress=True):
        some = _unwanted().select_for_update(skip_locked=True)[:_FILES_A_STEP]
        names = list(some.values_list("pk", flat=True))
        # A backup that begins after this look no longer lists these files.
        if not names or files_are_being_read():
            return False
        deadline, removed = time.monotonic() + _SECONDS_A_STEP, []
        for name in names:
            _remove(name)
            removed.append(name)
            if time.monotonic() > deadline:
                break
        done = Discard.objects.filter(pk__in=removed)
        # One that is in use is forgotten, or its own deletion would find it marked as removed.
        done.filter(Exists(Blob.objects.filter(pk=Substr(OuterRef("pk"), 4)))).delete()
        done.update(removed_at=timezone.now())
    return True


def _remove(name: str) -> None:
    blob = Blob(sha256=name.rpartition("/")[2])
    if name != blob.storage_name:
        keeping.remove(Upload(storage_name=name))
    elif not Blob.objects.filter(pk=blob.pk).exists():
        default_storage.delete(name)
