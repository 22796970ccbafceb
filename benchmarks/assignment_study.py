"""The synthetic study that `benchmarks.assignment` builds and measures."""

import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import cycle, islice
from pathlib import Path

from django.db import connection, reset_queries, transaction
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from accounts.models import Person
from blindgrade.errors import Refusal
from config.operations.database import migrate_if_needed
from grading.models import Assignment, Judgment, Seat, Study
from grading.studies.controls.progress import progress_of
from grading.studies.drafting import create_study
from grading.studies.inviting import enroll
from grading.studies.opening import open_study
from grading.workspace import leases
from grading.workspace.drafts import Draft
from grading.workspace.submitting import submit_judgment
from tasks.jobs.attempts import run_job
from tasks.models import Job, Preparation
from tasks.sources.catalogue import task_set_named
from tasks.sources.importing import import_deliverables, import_tasks

SYSTEMS, SAMPLES, OCCUPATIONS, GRADERS_EACH = 3, 3, 44, 4
FILES = {"work.md": "The same bytes everywhere, so that they are prepared once."}

Measurements = dict[str, list[tuple[float, int]]]


def run(folder: Path, tasks: int, steps: int) -> None:
    migrate_if_needed()
    if Study.objects.exists():
        raise Refusal("This database holds studies. Give the benchmark an empty one.")
    study, occupations = _open(folder, tasks)
    people = {
        enroll(study=study, email=f"{title}-{n}@example.org", occupation_titles=[title]): title
        for n in range(GRADERS_EACH)
        for title in occupations
    }
    print(f"{connection.vendor}: {study.seats.count():,} seats, {len(people)} graders\n")
    print("| Stage | Step | Median, ms | Slowest, ms | Most queries |\n|---|---|---|---|---|")
    _report("Just opened", study, list(people), steps)
    _fill(study, people, share=0.9)
    _report("90% filled", study, list(people), steps)


def _open(folder: Path, tasks: int) -> tuple[Study, list[str]]:
    layout = import_module("tests.gdpval_layout")
    work = [{"task_id": str(n), "deliverable_files": FILES} for n in range(tasks)]
    titles = [f"occupation-{n % OCCUPATIONS}" for n in range(tasks)]
    rows = [
        one | {"occupation": title, "reference_files": FILES}
        for one, title in zip(work, titles, strict=True)
    ]
    path = layout.write_task_set(folder / "tasks", rows)
    import_tasks(path=path, set_name="synthetic")
    task_set = task_set_named("synthetic")
    path = layout.write_submission(folder / "run", work)
    for system in range(SYSTEMS):
        for sample in range(1, SAMPLES + 1):
            name = f"model-{system}"
            import_deliverables(path=path, task_set=task_set, system_name=name, sample=sample)
    study = open_study(study=create_study(name="synthetic", task_set=task_set))
    # Only the preparation: the scans for tells do not bear on assignment.
    for job in Job.objects.filter(pk__in=Preparation.objects.values("job")):
        run_job(job.pk)
    return study, sorted(set(titles))


@transaction.atomic
def _fill(study: Study, people: dict[Person, str], *, share: float) -> None:
    """Writes the rows in bulk, since thousands of real steps would take minutes."""
    grader_of = dict(study.enrollments.values_list("grader__person", "grader"))
    graders = defaultdict(list)
    for person, title in people.items():
        graders[title].append(grader_of[person.pk])
    given = set(Assignment.objects.values_list("grader", "comparison"))
    free = study.seats.filter(state=Seat.State.FREE).order_by("priority")
    count = max(free.count() - round(study.seats.count() * (1 - share)), 0)
    assignments = []
    named = free.annotate(
        title=F("occupation__title"), identity=F("comparison__version__task__identity")
    )
    for seat in named[:count]:
        turn = graders[seat.title]
        grader = next(one for one in turn if (one, seat.comparison_id) not in given)
        turn.append(turn.pop(turn.index(grader)))
        given.add((grader, seat.comparison_id))
        assignments.append(
            Assignment(
                seat=seat,
                comparison_id=seat.comparison_id,
                grader_id=grader,
                task_identity=seat.identity,
                state=Assignment.State.SUBMITTED,
                exposure=1,
                lease_expires_at=leases.lease_end(study),
            )
        )
    Judgment.objects.bulk_create(
        Judgment(
            assignment=one,
            comparison_id=one.comparison_id,
            grader_id=one.grader_id,
            ranks=[1, 2],
            display_order=one.seat.display_order,
            critique="It is clearer.",
        )
        for one in Assignment.objects.bulk_create(assignments)
    )
    study.seats.filter(assignments__isnull=False).update(state=Seat.State.FILLED)


def _report(stage: str, study: Study, people: list[Person], steps: int) -> None:
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as autovacuum would have by now
    taken: Measurements = defaultdict(list)
    for person in islice(cycle(people), steps):
        with _measured(taken["Claim and submit"]):
            if claimed := leases.claim_next(person=person):
                assignment = leases.own_assignment(person, claimed.token)
                submit_judgment(assignment=assignment, draft=Draft("A", "It is clearer."))
        with _measured(taken["Count a grader's pairs"]):
            leases.prospects_of(person)
    for _ in range(3):
        with _measured(taken["Progress"]):
            progress_of(study)
    for step, rows in taken.items():
        times, queries = zip(*rows, strict=True)
        cells = f"{statistics.median(times):.0f} | {max(times):.0f} | {max(queries)}"
        print(f"| {stage} | {step} | {cells} |", flush=True)


@contextmanager
def _measured(rows: list[tuple[float, int]]) -> Iterator[None]:
    reset_queries()
    with CaptureQueriesContext(connection) as queries:
        start = time.perf_counter()
        yield
        rows.append(((time.perf_counter() - start) * 1000, len(queries)))
