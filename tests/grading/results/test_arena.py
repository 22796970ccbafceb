import json
import random

import pytest

from grading.models import Enrollment
from grading.studies.votes import import_judgments
from tests.cast import task
from tests.grading.results.judging import bring_votes, comparisons_of, judge, study_of, typed
from tests.grading.results.publishing import published

pytestmark = pytest.mark.django_db

RATES = [
    f"{rate}{end}" for rate in ("win_rate", "win_or_tie_rate") for end in ("", "_low", "_high")
]
FIGURES = ("system", "tasks", "wins", "ties", "losses", *RATES)


def read_back(study, folder, baseline):
    path = folder / "arena.jsonl"
    path.write_bytes(published(study, "arena"))
    return import_judgments(path=path, study_name="again", baseline_name=baseline).study


def test_votes_read_back_to_the_same_rates_even_with_uneven_samples(tmp_path):
    samples = {"x": 2, "y": 3, "z": 4}
    study, draw = (
        study_of(tmp_path, [task("a"), task("b")], samples, design="ranking"),
        random.Random(1),
    )
    for meeting in [*comparisons_of(study, "a"), *comparisons_of(study, "b")]:
        for name in draw.sample("pqrs", draw.randint(1, 3)):
            shown = draw.sample([system for system, _ in meeting[1]], len(meeting[1]))
            last = judge(meeting, name, {one: draw.randint(1, 2) for one in shown}, shown=shown)
    Enrollment.objects.filter(grader=last.grader).update(exclusion_reason="Too quick")
    again = read_back(study, tmp_path, "expert")
    for table, columns in [
        ("win-rates", FIGURES),
        ("head-to-head", ("opponent", *FIGURES)),
        ("ratings", ("system", "rating", "rating_low")),
    ]:
        assert typed(again, table, *columns) == typed(study, table, *columns), table
    by_occupation = [
        typed(one, "win-rates", "occupation", "wins", by="occupation") for one in (study, again)
    ]
    assert by_occupation[0] == by_occupation[1]


def test_an_imported_vote_keeps_its_sides_and_its_kind_of_tie(tmp_path):
    study = bring_votes("votes", tmp_path, "81,y,x,tie (bothbad),ann", baseline_name="y")
    (vote,) = map(json.loads, published(study, "arena").splitlines())
    assert list(vote.items())[:8] == [
        ("question_id", "81"),
        ("model_a", "y"),
        ("model_b", "x"),
        ("winner", "tie (bothbad)"),
        ("judge", "ann"),
        ("turn", 1),
        ("anony", None),
        ("tstamp", None),
    ]
