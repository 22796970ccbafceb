"""Whole studies on GDPval's files and real model runs, with scripted verdicts."""

import random
from collections import Counter, defaultdict
from statistics import fmean

import pytest
from bs4 import BeautifulSoup

from grading.studies.drafting import create_study
from grading.studies.opening import open_study
from tasks import storage
from tasks.sources.importing import import_deliverables, import_tasks
from tasks.sources.models import Origin
from tests import cast
from tests.real_data import DATA

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.real_data]


def look_at_side(client, side):
    """Open each file of a side, and return its downloads, or its text if it has no files."""
    downloads = []
    for tab in side.select(".file-tabs a"):
        pane = cast.page(client.get(tab["hx-get"]))
        assert pane.select_one(".viewer img, .viewer td, .viewer .text-scroll"), tab["href"]
        downloads.append(cast.body(client.get(pane.select_one("a[download]")["href"])))
    return downloads or side.select_one(".text-answer").text


def makers_by_side(client, url):
    """Worked out from what was served, and not from the order that the product recorded."""
    panes = cast.page(client.get(url)).select(".sides .pane")
    served = {pane["aria-label"]: look_at_side(client, pane) for pane in panes}
    makers = {}
    for candidate in cast.assignment_at(url).comparison.candidates.all():
        packet = candidate.packet
        own = [storage.read(file.preparation.rendition.download) for file in packet.files.all()]
        own = own or BeautifulSoup(packet.text_html, "html.parser").text
        (side,) = [side for side, content in served.items() if content == own]
        makers[side] = Origin.objects.get(deliverable=candidate.deliverable).system.name
    return makers


@pytest.mark.parametrize(
    ("tasks", "baseline", "comparisons"),
    [
        pytest.param(
            "with-experts",
            "expert",
            {"gemini-3.1-pro-preview": 43, "qwen3-max": 38, "glm-4.7": 32},
            marks=pytest.mark.exhaustive,
        ),
        ("without-experts", "gemini-3.1-pro-preview", {"claude-sonnet-4.6": 4}),
    ],
    ids=["against experts", "model against model"],
)
def test_every_pair_is_previewed_and_graded_and_the_csv_matches(tasks, baseline, comparisons):
    task_set = import_tasks(path=DATA / "gdpval" / tasks, set_name=tasks).task_set
    for run in sorted({*comparisons, baseline} - {"expert"}):
        import_deliverables(path=DATA / "gdpval/runs" / run, task_set=task_set, system_name=run)
    study = open_study(study=create_study(name="study", task_set=task_set, baseline_name=baseline))
    cast.run_jobs()

    client, draw, given = cast.grader(study), random.Random(1), defaultdict(list)
    while url := cast.next_pair(client):
        makers = makers_by_side(client, url)
        (system,) = set(makers.values()) - {baseline}
        verdict = draw.choice(["A", "B", "tie"])
        cast.grade(client, url, verdict)
        outcome = "ties" if verdict == "tie" else "wins" if makers[verdict] == system else "losses"
        given[system].append(outcome)

    assert {system: len(outcomes) for system, outcomes in given.items()} == comparisons
    rows = cast.download(study, "win-rates")
    assert len(rows) == len(comparisons)
    for row in rows:
        outcomes = given[row["system"]]
        assert Counter({key: int(row[key]) for key in ("wins", "ties", "losses")}) == Counter(
            outcomes
        )
        rate = fmean(outcome == "wins" for outcome in outcomes)
        assert float(row["win_rate"]) == pytest.approx(rate, abs=1e-6)
        assert float(row["win_rate_low"]) <= rate < float(row["win_rate_high"])
