"""Between the deletion of a blob's row and the removal of its bytes, the same bytes can come back.

A writer that finds them in storage does not write them again, so it must keep them from being
removed until it has recorded them.
"""

from collections.abc import Collection, Sequence
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils import timezone

from blindgrade.errors import Refusal
from tasks.jobs.queueing import queue_job, wake_workers
from tasks.jobs.turns import database_turn
from tasks.models import Blob, Discard, Job

REMOVE_FILES = "remove-files"
WANTED_FOR = timedelta(days=1)
_SHARING_LOCK = int.from_bytes(b"bgshared")
_NAMES_AT_ONCE = 500


def want(blobs: Collection[Blob]) -> None:
    """Those that are found in storage after this stay there for long enough to be recorded."""
    names = {blob.storage_name for blob in blobs}
    going = Discard.objects.filter(removed_at=None).values_list("pk", flat=True)
    with database_turn():
        # Read first: there seldom is one, and an update would wait for SQLite's write lock.
        some = going.filter(pk__in=names) if len(names) <= _NAMES_AT_ONCE else going.iterator()
        found = sorted(names.intersection(some))
        for start in range(0, len(found), _NAMES_AT_ONCE):
            discards = Discard.objects.filter(pk__in=found[start : start + _NAMES_AT_ONCE])
            discards.update(wanted_until=timezone.now() + WANTED_FOR)


def remove_unused_files() -> Job:
    """Call it in the transaction that lets go of a file or a preparation."""
    job = queue_job(kind=REMOVE_FILES)
    wake_workers()
    return job


def discard(blobs: Collection[Blob]) -> None:
    """For bytes that were stored, and will not be recorded. Any that have a row are kept."""
    names = sorted({blob.storage_name for blob in blobs})
    with transaction.atomic():
        Discard.objects.bulk_create(
            [Discard(storage_name=name) for name in names],
            update_conflicts=True,
            update_fields=["removed_at"],
            unique_fields=["storage_name"],
        )
        remove_unused_files()


def take_back(blobs: Sequence[Blob]) -> None:
    """In the transaction that records them. It catches a writer that looked before the deletion."""
    lock_shared_rows()
    if not blobs or not Discard.objects.exists():
        return
    for start in range(0, len(blobs), _NAMES_AT_ONCE):
        names = [blob.storage_name for blob in blobs[start : start + _NAMES_AT_ONCE]]
        discards = Discard.objects.filter(pk__in=names)
        if found := list(discards.select_for_update().order_by("pk").values_list("pk", flat=True)):
            if not all(map(default_storage.exists, found)):
                raise Refusal(
                    "One of these files was removed with a deleted set while this was under way. "
                    "Nothing was stored. Try again."
                )
            discards.delete()


def lock_shared_rows(*, to_delete: bool = False) -> None:
    """Until the transaction ends, no blob or preparation is both taken up and deleted as unused.

    SQLite's transactions already exclude each other.
    """
    if connection.vendor == "postgresql":
        lock = "pg_advisory_xact_lock" if to_delete else "pg_advisory_xact_lock_shared"
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {lock}(%s)", [_SHARING_LOCK])


def try_to_lock_shared_rows() -> bool:
    """To delete, if nobody has them. Waiting for an import would hold up every other writer."""
    if connection.vendor != "postgresql":
        return True
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [_SHARING_LOCK])
        return bool(cursor.fetchone()[0])
