"""SQLite has one writer at a time, and a grader's save waits 20 seconds for its turn."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

from django.db import connection

from accounts.models import Person, Role
from blindgrade.errors import Refusal
from tasks.sources.importing.plans import Plan

MOST_ROWS = 1_000_000
MOST_SECONDS = 12
"""The rest of a grader's wait is for the commit."""
_CACHE_KILOBYTES = 64 * 1024


def refuse_too_many_rows(plan: Plan) -> None:
    rows = len(plan.task_metadata) + len(plan.deliverable_metadata)
    rows += sum(2 + 2 * len(v.draft.reference_files) + len(v.draft.rubric) for v in plan.versions)
    rows += sum(2 + 2 * len(item.draft.files) for item in plan.deliverables)
    if connection.vendor == "sqlite" and rows > MOST_ROWS:
        raise Refusal(
            "This is too much for one import into SQLite, where nobody can submit a grade while it "
            f"is written. Split the table into {rows // MOST_ROWS + 1} parts, and import "
            "them one after another."
        )


@contextlib.contextmanager
def holding_briefly() -> Iterator[None]:
    """Enter it with the write lock. Where a grader may be waiting, a slow write gives way."""
    if connection.vendor != "sqlite":
        yield
        return
    graders = Person.objects.filter(role=Role.GRADER, is_active=True, last_login__isnull=False)
    deadline = time.monotonic() + (MOST_SECONDS if graders.exists() else float("inf"))

    def in_time(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if time.monotonic() > deadline and "SAVEPOINT" not in sql:
            raise Refusal(
                f"The import was undone after {MOST_SECONDS} seconds of writing, since SQLite lets "
                "nobody submit a grade meanwhile. Split the table and import the parts one after "
                "another, or import it when the machine is less busy."
            )
        return execute(sql, *rest)

    with _room_for_indexes(), connection.execute_wrapper(in_time):
        yield


@contextlib.contextmanager
def _room_for_indexes() -> Iterator[None]:
    """Ids and hashes come in no order, so the default 2 MB has each page written many times."""
    database = connection.connection
    (before,) = database.execute("PRAGMA cache_size").fetchone()
    database.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
    try:
        yield
    finally:
        database.execute(f"PRAGMA cache_size = {before}")
