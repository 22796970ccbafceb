"""Between the deletion of a blob's row and the removal of its bytes, the same bytes can come back.

A writer that finds them in storage does not write them again, so it must keep them from being
removed until it has recorded them.
"""

from collections.abc import Sequence
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from blindgrade.errors import Refusal
from tasks.jobs.turns import database_turn
from tasks.models import Blob, Discard

WANTED_FOR = timedelta(days=1)
_SHARING_LOCK = int.from_bytes(b"bgshared")
_NAMES_AT_ONCE = 500


def is_stored(blob: Blob) -> bool:
    """If so, it stays there for long enough to be recorded."""
    with database_turn():
        discard = Discard.objects.filter(pk=blob.storage_name)
        if discard.exists():  # seldom, and an update would wait for SQLite's write lock
            discard.update(wanted_until=timezone.now() + WANTED_FOR)
    return default_storage.exists(blob.storage_name)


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
