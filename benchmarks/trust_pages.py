"""The synthetic study in which `benchmarks.trust --pages` times the trust pages."""

import json
import random
import statistics
import time
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.test import Client

from accounts.models import Role
from accounts.people import person_for
from benchmarks.results_studies import CRITIQUE, RUBRIC_ITEMS, blinded_study
from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.scaffold import Scaffold
from blindgrade.errors import Refusal
from config.operations.database import migrate_if_needed
from grading.autograder.models import Assessment, Judge, Sorter, Sorting
from grading.models import Grader, Judgment, Study
from grading.studies.votes.bulk import insert_for_ids
from tasks.inference.models import Batch, Call, Configuration, Conversation, Event, Item
from tasks.models import Job
from tasks.sources.generating.systems import Recipe, add_system, configuration_of

JUDGES = 3


def run(judgments: int, repeats: int) -> None:
    migrate_if_needed()
    if Study.objects.exists():
        raise Refusal("This database holds studies. Give the benchmark an empty one.")
    report(build(judgments), repeats)


@transaction.atomic
def build(judgments: int) -> Study:
    """As many automated judgments as experts', each with its job and two lines of the ledger."""
    study, draw, batch = blinded_study(judgments), random.Random(0), Batch.objects.create()
    critiques = list(Judgment.objects.values_list("pk", "reasons"))
    for number in range(JUDGES):
        model = ModelConfiguration("openai-chat", f"judge-{number}", base_url="http://127.0.0.1/v1")
        system, _ = add_system(name=model.model, recipe=Recipe(model, Scaffold(tools=False)))
        configuration = configuration_of(system)
        _judge(study, configuration, batch, draw)
    sorter = Sorter.objects.create(
        study=study,
        name="sorter",
        configuration=configuration,
        prompt_version=1,
        reasons=study.loss_reasons,
    )
    work = zip(critiques, _work(batch, len(critiques)), strict=True)
    rows = [(pk, json.dumps(reasons), *ids) for (pk, reasons), ids in work]
    _add(Sorting, "judgment reasons item job", rows, sorter=sorter)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as autovacuum would have by now
    return study


def report(study: Study, repeats: int) -> None:
    settings.ALLOWED_HOSTS = ["testserver"]
    client = Client()
    client.force_login(person_for(email="viewer@example.org", role=Role.VIEWER))
    client.get("/studies/")  # a server has loaded its code before anyone asks
    pages = {
        "Overall": "trust/",
        "By occupation": "trust/groups/",
        "By file type": "trust/groups/?by=file-type",
        "Disagreements": "trust/disagreements/",
        "Side by side": f"trust/disagreements/{Judgment.objects.latest('pk').pk}/",
        "Failures, with a model's labels": "failures/",
    }
    print(f"{Judgment.objects.count():,} judgments in all, on {connection.vendor}\n")
    print("| Page | Median seconds | Of which CPU in this process |\n|---|---|---|")
    for name, page in pages.items():
        times = []
        for _ in range(repeats):
            start, busy = time.perf_counter(), time.process_time()
            assert client.get(f"/studies/{study.pk}/results/{page}").status_code == 200
            times.append((time.perf_counter() - start, time.process_time() - busy))
        wall, own = map(statistics.median, zip(*times, strict=True))
        print(f"| {name} | {wall:.2f} | {own:.2f} |", flush=True)


def _judge(study: Study, configuration: Configuration, batch: Batch, draw: random.Random) -> None:
    grader = Grader.objects.create(study=study, name=configuration.model, is_automated=True)
    judge = Judge.objects.create(
        study=study, grader=grader, configuration=configuration, prompt_version=1
    )
    comparisons, verdicts = list(study.comparisons.values_list("pk", flat=True)), []
    for comparison in comparisons:
        ranks = draw.choices([[1, 2], [2, 1], [1, 1]], (4, 4, 2))[0]
        marks = [draw.choices(Judgment.Mark.values, k=RUBRIC_ITEMS) for _ in ranks]
        kind = "inconsistent" if ranks == [1, 1] else ""
        verdicts.append((comparison, json.dumps(ranks), json.dumps(marks), kind))
    fields = "comparison ranks rubric_marks tie_kind"
    given = _add(Judgment, fields, verdicts, grader=grader, display_order=[0, 1], critique=CRITIQUE)

    work, rows = _work(batch, len(comparisons)), []
    for comparison, judgment, ids in zip(comparisons, given, work, strict=True):
        sizes = draw.randrange(500, 9000), draw.randrange(500, 9000)
        lengths = [{"characters": one, "pictures": 0, "full_characters": one} for one in sizes]
        rows.append((comparison, judgment, *ids, json.dumps(lengths)))
    orders = [
        {"display_order": shown, "ranks": [1, 2], "critique": CRITIQUE, "rubric_marks": []}
        for shown in ([0, 1], [1, 0])
    ]
    shared = {"judge": judge, "orders": orders, "addresses_judge": [[], []]}
    _add(Assessment, "comparison judgment item job lengths", rows, **shared)

    talks = _add(Conversation, "item job", work, number=0, configuration=configuration)
    lines = [(talk, position, draw.uniform(5, 40)) for talk in talks for position in range(2)]
    events = _add(Event, "conversation position seconds", lines, content="{}")
    calls = [(line[0], event) for line, event in zip(lines, events, strict=True)]
    paid = {"state": Call.State.ANSWERED, "cost": 0.01, "input_tokens": 5000, "held_tokens": 5000}
    _add(Call, "conversation event", calls, batch=batch, **paid)


def _work(batch: Batch, count: int) -> list[tuple[int, int]]:
    items = _add(Item, "batch", [(batch.pk,)] * count)
    return list(zip(items, _add(Job, "state", [(Job.State.DONE.value,)] * count), strict=True))


def _add(model: Any, fields: str, rows: list[Any], **shared: Any) -> list[int]:
    return insert_for_ids(model.objects.all(), fields.split(), rows, **shared)
