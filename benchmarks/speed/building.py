"""Builds an installation if it is empty, and signs its graders in, in a process of its own."""

import json
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from accounts.models import Person
from benchmarks.speed import rows
from benchmarks.speed.rows import COMMON, FINISHED, FIRST, RARE
from benchmarks.speed.shapes import CRITIQUE, NOTHING_LEFT, OPEN, PAST, SHAPES, Shape
from blindgrade.errors import Refusal
from config.operations.database import migrate_if_needed
from grading.models import Assignment, Study
from grading.studies.drafting import create_study
from grading.studies.models import StudySystem
from grading.studies.opening import open_study
from tasks.jobs.attempts import run_job
from tasks.models import Job, Preparation, TaskSet
from tasks.sources.importing import import_deliverables, import_tasks
from tasks.sources.importing.saving import save_system
from tasks.sources.models import EXPERT

ADMINISTRATOR = "administrator@example.org"
# For each: the study, and the occupation or None for any. The veterans come first.
CASES = {
    "Has seen every task of the occupation": (PAST, COMMON),
    "Has seen a twentieth of all tasks": (PAST, None),
    "Has seen all its tasks but one, which is withdrawn": (PAST, COMMON + 2),
    "Just opened": (OPEN, COMMON + 1),
    "Just opened, any occupation": (OPEN, None),
    "Nine-tenths filled": (PAST, COMMON + 1),
    "A rare occupation": (OPEN, RARE),
    NOTHING_LEFT: (PAST, FINISHED),
}


def prepare(name: str, document: str) -> None:
    """Prints what `sites.Site` needs to know, as JSON."""
    shape = SHAPES[name]
    migrate_if_needed()
    if not Study.objects.filter(name=OPEN).exists():
        _build(shape, _prepared_file(shape, document))
    names = list(CASES) if shape.has_past else map(str, range(shape.graders))
    first = FIRST + (shape.graders if shape.has_past else 0)
    people = {one: Person.objects.get(pk=pk) for pk, one in enumerate(names, start=first)}
    with transaction.atomic():
        known = {
            "graders": {one: _session_of(person) for one, person in people.items()},
            "administrator": _session_of(Person.objects.get(email=ADMINISTRATOR)),
            "studies": dict(Study.objects.values_list("name", "pk")),
            "last_built": _last_built(),
        }
    print(json.dumps(known))


def _last_built() -> int:
    newest_first = Assignment.objects.order_by("-pk").values_list("pk", "token").iterator()
    return next((pk for pk, token in newest_first if token.startswith("built-")), 0)


def _session_of(person: Person) -> str:
    client = Client()
    client.force_login(person)
    return client.cookies[settings.SESSION_COOKIE_NAME].value


def _prepared_file(shape: Shape, document: str) -> int | None:
    """One file goes through the real import, scrubbing and preview."""
    if shape.files == "text":
        return None
    if shape.files == "document" and not Path(document).is_file():
        raise Refusal("Give --document a Word file or a PDF of a few pages.")
    if not Study.objects.exists():
        files: dict[str, object] = {"notes.md": CRITIQUE}
        if shape.files == "document":
            files = {Path(document).name: Path(document)}
        layout = import_module("tests.gdpval_layout")
        work = [{"task_id": "one", "deliverable_files": files}]
        with TemporaryDirectory() as folder:
            import_tasks(path=layout.write_task_set(Path(folder, "set"), work), set_name="file")
            task_set = TaskSet.objects.get()
            run = layout.write_submission(Path(folder, "run"), work)
            import_deliverables(path=run, task_set=task_set, system_name="model-1")
        open_study(study=create_study(name="file", task_set=task_set))
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        run_job(job.pk)
    return Preparation.objects.get(rendition__isnull=False).pk


def _build(shape: Shape, preparation: int | None) -> None:
    with connection.cursor() as cursor:
        # The keys are right by construction, and checking them would take most of the time.
        if connection.vendor == "postgresql":
            cursor.execute("SET session_replication_role = replica")
        else:
            cursor.execute("PRAGMA foreign_keys = OFF")
            cursor.execute("PRAGMA cache_size = -2000000")
        with transaction.atomic():
            _add_rows(shape, preparation)
            for reset in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
                cursor.execute(reset)
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM ANALYZE")  # as autovacuum would have by now


def _add_rows(shape: Shape, preparation: int | None) -> None:
    Person.objects.create(email=ADMINISTRATOR, role="administrator", password="!")
    task_set = TaskSet.objects.create(name="synthetic", synthetic=True)
    names = [EXPERT, *(f"model-{n + 1}" for n in range(shape.systems))]
    systems = [save_system(name).pk for name in names]
    rows.add_tasks(shape, task_set=task_set.pk, systems=systems, preparation=preparation)
    rows.add_graders(shape.graders + len(CASES))
    for name in (OPEN, PAST) if shape.has_past else (OPEN,):
        study = Study.objects.create(
            name=name, task_set=task_set, state=Study.State.OPEN, opened_at=timezone.now()
        )
        StudySystem.objects.bulk_create(
            StudySystem(study=study, system_id=pk, is_baseline=pk == systems[0]) for pk in systems
        )
        rows.add_seats(shape, study.pk, is_past=name == PAST)
        rows.enroll(study.pk, _fields_in(name, shape))


def _fields_in(study: str, shape: Shape) -> dict[int, int | None]:
    fields: dict[int, int | None] = {
        FIRST + n: None if shape.files == "text" else COMMON + n % shape.occupations
        for n in range(shape.graders)
    }
    if shape.has_past:
        cases = enumerate(CASES.values(), start=FIRST + shape.graders)
        fields |= {grader: field for grader, (where, field) in cases if where == study}
    return fields
