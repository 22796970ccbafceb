"""The rows that `benchmarks.operations` builds and measures. One seat in ten has a judgment."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager
from datetime import timedelta
from multiprocessing import get_context

from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from accounts.models import Role
from accounts.people import person_for
from blindgrade.errors import Refusal
from config.operations.database import migrate_if_needed
from config.operations.deleting.deleting import delete, losses_of
from config.operations.jobs.metrics import exposition
from grading.models import Assignment, Comparison, Grader, Judgment, Seat, Study
from tasks.models import Job, Task, TaskSet, TaskVersion
from tasks.sources.importing.bulk import insert

SEATS_EACH = 10


def run(seats: int, jobs: int, measured: Callable[[str], AbstractContextManager[None]]) -> None:
    migrate_if_needed()
    if Study.objects.exists() or Job.objects.exists():
        raise Refusal("This database holds data. Give the benchmark an empty one.")
    client = Client(headers={"Host": "localhost"})
    client.force_login(person_for(email="a@example.org", role=Role.ADMINISTRATOR))
    client.get("/jobs/")  # loads the routes and templates
    connection.close()
    # In another process, so that its memory is not counted.
    with measured("Building"), ProcessPoolExecutor(1, get_context("fork")) as builder:
        study = builder.submit(_study, seats // SEATS_EACH).result()
        builder.submit(_jobs, jobs).result()
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as autovacuum would have by now
    with measured(f"Metrics at {jobs:,} jobs, 1% not done"):
        exposition()
    for query in ("", "?state=failed", "?lane=models"):
        with measured(f"/jobs/{query}"):
            if client.get(f"/jobs/{query}").status_code != 200:
                raise Refusal("The jobs page failed.")
    with measured(f"Counting what goes with {seats:,} seats"):
        losses_of(study)
    with measured("Deleting them"):
        delete(subject=study, typed_name=study.name, actor=None)


@transaction.atomic
def _study(comparisons: int) -> Study:
    task_set = TaskSet.objects.create(name="synthetic")
    task = Task.objects.create(task_set=task_set, external_id="task", identity="task")
    version = TaskVersion.objects.create(task=task, number=1)
    study = Study.objects.create(name="synthetic", task_set=task_set, state=Study.State.LOCKED)
    grader, ids, order = Grader.objects.create().pk, range(1, comparisons + 1), "[0, 1]"
    insert(Comparison, ["id", "study", "version"], ((pk, study.pk, version.pk) for pk in ids))
    insert(
        Seat,
        ["id", "study", "comparison", "number", "display_order", "priority"],
        (
            (pk * SEATS_EACH + n, study.pk, pk, n, order, pk)
            for pk in ids
            for n in range(SEATS_EACH)
        ),
    )
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    insert(
        Assignment,
        ["id", "token", "seat", "comparison", "grader", "state", "exposure", "lease_expires_at"],
        ((pk, str(pk), pk * SEATS_EACH, pk, grader, "submitted", 1, now) for pk in ids),
    )
    insert(
        Judgment,
        ["assignment", "comparison", "grader", "ranks", "display_order"],
        ((pk, pk, grader, "[1, 2]", order) for pk in ids),
    )
    return study


@transaction.atomic
def _jobs(count: int) -> None:
    """One ended each second, up to now."""
    now, adapt = timezone.now(), connection.ops.adapt_datetimefield_value

    def row(n: int) -> tuple[object, ...]:
        state = "done" if n % 100 else "queued" if n % 1000 else "failed"
        ended = None if state == "queued" else adapt(now - timedelta(seconds=count - n))
        return "prepare-file", state, ended, ended

    insert(Job, ["kind", "state", "started_at", "finished_at"], map(row, range(count)))
