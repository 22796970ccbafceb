"""Which installation the stored files are for. Any other would remove files that this one needs."""

from datetime import UTC, datetime
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

NAME = "owner.txt"
_UNKNOWN = "an earlier installation"


def why_not_ours(storage: Any = default_storage) -> str:
    owner = _owner(storage)
    if owner is None or owner == _this_installation():
        return ""
    return (
        f"The stored files are marked as those of {owner}, which may still need them. So this "
        "installation removes none. If the other is out of use for good, run "
        "`blindgrade claim-storage --yes`."
    )


def claim() -> None:
    _mark(_this_installation())


def claim_if_unmarked() -> None:
    if _owner() is None:
        claim()


def reserve_for_restore(*, made_at: datetime) -> bool:
    """Whether no other installation can be using it. A restore that is repeated finds its mark."""
    mark, owner = f"a restore of the backup of {_in_words(made_at)}", _owner()
    if owner is None:
        # The first release left no mark.
        owner = _UNKNOWN if _holds_files() else mark
        _mark(owner)
    elif owner == _this_installation():
        owner = mark  # its tables may be made again
        _mark(owner)
    return owner == mark


def _this_installation() -> str:
    """No backup holds the time of the first migration, so a restored copy has its own."""
    recorder = MigrationRecorder(connection)
    first = recorder.migration_qs.order_by("pk").first() if recorder.has_table() else None
    if first is None:
        return ""
    name = "SQLite database"
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT current_database()")  # which tells most of pg_dump's copies
            name = f"PostgreSQL database “{cursor.fetchone()[0]}”"
    return f"the {name} that was set up on {_in_words(first.applied)}"


def _in_words(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d at %H:%M:%S.%f} UTC"


def _owner(storage: Any = default_storage) -> str | None:
    if not storage.exists(NAME):
        return None
    with storage.open(NAME) as file:
        return str(file.read(500).decode(errors="replace").strip())


def _mark(owner: str) -> None:
    default_storage.save(NAME, ContentFile(f"{owner}\n".encode()))


def _holds_files() -> bool:
    try:
        return bool(default_storage.listdir("")[0])
    except FileNotFoundError:
        return False
