"""The synthetic studies that `benchmarks.results` builds and measures."""

import json
import random
import statistics
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Model
from django.test import Client
from django.utils import timezone

from accounts.models import Role
from accounts.occupations import occupation_titled
from accounts.people import person_for
from benchmarks.vote_import import write_votes
from blindgrade.documents import PIPELINE_VERSION
from blindgrade.errors import Refusal
from config.operations.database import migrate_if_needed
from grading.models import Assignment, Candidate, Comparison, Grader, Guess, Judgment, Seat, Study
from grading.models.studies import STANDARD_REASONS
from grading.studies.models import StudySystem
from grading.studies.votes import import_judgments
from grading.studies.votes.bulk import insert_for_ids
from tasks.models import Deliverable, Packet, RubricItem, Task, TaskSet, TaskVersion
from tasks.sources.importing.saving import save_system
from tasks.sources.models import EXPERT, Origin

SYSTEMS, SAMPLES, GRADERS_EACH, OCCUPATIONS, POOL, RUBRIC_ITEMS = 8, 3, 3, 44, 4, 10
CRITIQUE = "A synthetic critique, about as long as an expert's. " * 10
PAGES = {
    "Win rates": "",
    "By occupation": "breakdowns/",
    "By task": "breakdowns/?by=task",
    "Ratings": "ratings/",
    "Head to head": "head-to-head/",
    "Agreement": "graders/",
    "Guesses": "blinding/",
    "Rubric": "rubric/",
    "Failures": "failures/",
    "Critiques": "critiques/",
    "Critiques, by words and outcome": "critiques/?q=synthetic+long&outcome=loss",
    "Savings": "savings/",
    "Planner": "planner/",
    "Downloads": "downloads/",
}
EXPORTS = {
    "judgments": "judgments.csv",
    "win-rates --by task": "win-rates.csv?by=task",
    "arena": "arena.jsonl",
    "workbook": "workbook.xlsx",
}


def run(folder: Path, judgments: int, repeats: int) -> None:
    migrate_if_needed()
    if Study.objects.exists():
        raise Refusal("This database holds studies. Give the benchmark an empty one.")
    report(build(folder, judgments), repeats)


def build(folder: Path, judgments: int) -> list[Study]:
    studies = [blinded_study(judgments)]
    shapes = [("Imported", 1000, 10, 100), ("Arena-like", judgments, 50, judgments // 5)]
    for name, tasks, systems, graders in shapes:
        path = folder / "votes.jsonl"
        write_votes(path, votes=judgments, tasks=tasks, systems=systems, graders=graders)
        import_judgments(path=path, study_name=name, baseline_name="system-0")
        studies.append(Study.objects.get(name=name))
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as autovacuum would have by now
    return studies


def report(studies: Sequence[Study], repeats: int) -> None:
    settings.ALLOWED_HOSTS = ["testserver"]
    client = Client()
    client.force_login(person_for(email="viewer@example.org", role=Role.VIEWER))
    client.get("/studies/")  # a server has loaded its code before anyone asks
    for study in studies:
        judgments = Judgment.objects.filter(comparison__study=study).count()
        print(f"{study}: {judgments:,} judgments, {study.comparisons.count():,} comparisons")
    print(f"\n{connection.vendor}, median seconds (of which CPU in this process)\n")
    print(f"| Page | {' | '.join(map(str, studies))} |\n|{'---|' * (len(studies) + 1)}")
    for name, page in PAGES.items():
        cells = [_timed(client, f"/studies/{one.pk}/results/{page}", repeats) for one in studies]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"\n| Export of {studies[0]} | Seconds |\n|---|---|")
    for name, file in EXPORTS.items():
        seconds = _timed(client, f"/studies/{studies[0].pk}/results/{file}", 1)
        print(f"| `{name}` | {seconds} |", flush=True)


def _timed(client: Client, address: str, repeats: int) -> str:
    walls, own = [], []
    for _ in range(repeats):
        start, busy = time.perf_counter(), time.process_time()
        response = client.get(address)
        assert response.status_code == 200
        assert sum(map(len, response))
        walls.append(time.perf_counter() - start)
        own.append(time.process_time() - busy)
    return f"{statistics.median(walls):.2f} ({statistics.median(own):.2f})"


def _add(
    model: type[Model], fields: str, rows: Iterable[tuple[Any, ...]], **all_: Any
) -> list[int]:
    return insert_for_ids(model._default_manager.all(), fields.split(), rows, **all_)


@transaction.atomic
def blinded_study(judgments: int, name: str = "Blinded here") -> Study:
    """With every option on. The rows are written in bulk, since real steps would take hours."""
    draw, task_set = random.Random(0), TaskSet.objects.create(name=name)
    study = Study.objects.create(
        name=name,
        task_set=task_set,
        state=Study.State.OPEN,
        opened_at=timezone.now(),
        rubric=Study.Rubric.SCORED,
        loss_reasons=list(STANDARD_REASONS),
        ask_severity=True,
        ask_guess=True,
    )
    expert, *models = map(save_system, [EXPERT, *(f"model-{n}" for n in range(SYSTEMS))])
    for system in (expert, *models):
        StudySystem.objects.create(study=study, system=system, is_baseline=system == expert)
    versions = _tasks(task_set, -(-judgments // (SYSTEMS * SAMPLES * GRADERS_EACH)), draw)
    makers = [(expert.pk, 1), *((one.pk, n + 1) for one in models for n in range(SAMPLES))]
    works = [(version, *maker) for version in versions for maker in makers]
    made = _add(Deliverable, "version", [work[:1] for work in works])
    origins = [(pk, *work) for pk, work in zip(made, works, strict=True)]
    _add(Origin, "deliverable version system sample", origins)
    packets = _add(Packet, "deliverable", [(pk,) for pk in made], pipeline_version=PIPELINE_VERSION)

    own = [row for row in range(len(works)) if row % len(makers)]
    ids = _add(Comparison, "version", [works[row][:1] for row in own], study=study)
    graders = [Grader.objects.create().pk for _ in range(OCCUPATIONS * POOL)]
    candidates, seats = [], []
    for comparison, row in zip(ids, own, strict=True):
        task, maker = divmod(row, len(makers))
        position = draw.randrange(2)
        for place, side in sorted([(position, row), (1 - position, row - maker)]):
            candidates.append((comparison, place, made[side], packets[side]))
        first = task % OCCUPATIONS * POOL
        strength = 0.15 + 0.5 * maker / len(makers) + draw.gauss(0, 0.25)
        for number, grader in enumerate(draw.sample(graders[first : first + POOL], GRADERS_EACH)):
            shown = json.dumps(draw.sample(range(2), 2))
            seats.append((comparison, number, shown, grader, position, strength))
    _add(Candidate, "comparison position deliverable packet", candidates)
    _grade(study, seats[:judgments], draw)
    return study


def _tasks(task_set: TaskSet, count: int, draw: random.Random) -> list[int]:
    occupations = [occupation_titled(f"Occupation {n + 1}").pk for n in range(OCCUPATIONS)]
    tasks = _add(Task, "external_id", [(f"task-{n}",) for n in range(count)], task_set=task_set)
    rows = [
        (task, occupations[n % OCCUPATIONS], f"Sector {n % 9 + 1}", draw.uniform(0.5, 12))
        for n, task in enumerate(tasks)
    ]
    versions = _add(TaskVersion, "task occupation sector expert_hours", rows, number=1)
    items = [(pk, n, 2 if n else -3) for pk in versions for n in range(RUBRIC_ITEMS)]
    _add(RubricItem, "version position score", items)
    return versions


def _grade(study: Study, seats: list[Any], draw: random.Random) -> None:
    rows = [seat[:3] for seat in seats]
    filled = {"study": study, "priority": 0, "state": Seat.State.FILLED}
    seat_ids = _add(Seat, "comparison number display_order", rows, **filled)
    given = _add(
        Assignment,
        "seat comparison grader token exposure active_seconds",
        [
            (pk, seat[0], seat[3], f"token-{pk}", draw.randint(1, 3), draw.uniform(300, 5000))
            for pk, seat in zip(seat_ids, seats, strict=True)
        ],
        state=Assignment.State.SUBMITTED,
        lease_expires_at=timezone.now(),
    )
    verdicts, marks = [], Judgment.Mark.values
    for pk, (comparison, _, shown, grader, position, strength) in zip(given, seats, strict=True):
        lead = strength - draw.random()
        ranks = [1, 1] if abs(lead) < 0.08 else [1, 2] if (lead > 0) == (position == 0) else [2, 1]
        answers = (
            ranks,
            [draw.sample(STANDARD_REASONS, rank - 1) for rank in ranks],
            [draw.choice(Judgment.Severity.values) if rank > 1 else "" for rank in ranks],
            [draw.choices(marks, (9, 3 * rank, 1), k=RUBRIC_ITEMS) for rank in ranks],
        )
        verdicts.append((pk, comparison, grader, shown, *map(json.dumps, answers)))
    fields = "assignment comparison grader display_order ranks reasons severities rubric_marks"
    _add(Judgment, fields, verdicts, critique=CRITIQUE)
    guesses = [(pk, draw.randrange(2)) for pk in given]
    _add(Guess, "assignment position", guesses, answer=Guess.Answer.ONE)
