"""Whole studies on GDPval's files and real model runs, with scripted verdicts."""

import random
from collections import Counter, defaultdict
from statistics import fmean

import pytest

from grading.models import Candidate
from grading.studies.drafting import create_study
from grading.studies.opening import open_study
from tasks.sources.importing import import_deliverables, import_tasks
from tasks.sources.models import Origin
from tests import cast
from tests.real_data import DATA

pytestmark = [pytest.mark.django_db, pytest.mark.real_data]


def look_at_every_file(client, url):
    """Returns each side's downloads."""
    downloads = defaultdict(list)
    for tab in cast.page(client.get(url)).select(".sides .file-tabs a"):
        pane = cast.page(client.get(tab["hx-get"]))
        assert pane.select_one(".viewer img, .viewer td, .viewer .text-scroll"), tab["href"]
        downloads[tab.text[0]].append(cast.body(client.get(pane.select_one("a[download]")["href"])))
    return downloads


def makers_by_side(assignment, downloads):
    """Worked out from what was served, and not from the order that the product recorded."""
    sides = {}
    for candidate in Candidate.objects.filter(comparison=assignment.comparison):
        sizes = [file.preparation.rendition.download.size for file in candidate.packet.files.all()]
        (side,) = [side for side in "AB" if list(map(len, downloads[side])) == sizes]
        sides[side] = Origin.objects.get(deliverable=candidate.deliverable).system.name
    return sides


@pytest.mark.parametrize(
    ("tasks", "baseline", "comparisons"),
    [
        ("with-experts", "expert", {"gemini-3.1-pro-preview": 43, "qwen3-max": 38, "glm-4.7": 32}),
        ("without-experts", "gemini-3.1-pro-preview", {"claude-sonnet-4.6": 7}),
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
        makers = makers_by_side(cast.assignment_at(url), look_at_every_file(client, url))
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
