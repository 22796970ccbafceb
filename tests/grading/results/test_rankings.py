"""Win rates from rankings and from all pairs, against cases worked by hand."""

from itertools import permutations

import numpy as np
import pytest

from benchmarks.coverage import Design, simulate_rankings, true_ranking_rate
from grading.models import Enrollment
from grading.studies.exclusions import set_excluded
from grading.studies.models import Dropout
from tests import cast
from tests.cast import task
from tests.grading.results.judging import comparisons_of, export, judge, seat, study_of, viewer

pytestmark = pytest.mark.django_db

TALLY = ("wins", "ties", "losses")


def test_every_display_order_of_every_ranking_gives_the_same_pairs(tmp_path):
    study = study_of(tmp_path, [task("a")], {"x": 1, "y": 1}, design="ranking")
    (meeting,) = comparisons_of(study, "a")
    # The outcomes are of x against y, x against the expert, and y against the expert.
    cases = [
        ({"x": 1, "expert": 2, "y": 3}, ["win", "win", "loss"]),
        ({"y": 1, "x": 2, "expert": 2}, ["loss", "tie", "win"]),
        ({"x": 1, "y": 1, "expert": 2}, ["tie", "win", "win"]),
        ({"expert": 1, "y": 2, "x": 3}, ["loss", "loss", "loss"]),
    ]
    expected = []
    for ranks, outcomes in cases:
        for shown in permutations(ranks):
            judge(meeting, f"grader{len(expected)}", ranks, shown=shown)
            pairs = [("x", "y"), ("x", "expert"), ("y", "expert")]
            for (own, other), outcome in zip(pairs, outcomes, strict=True):
                left, right = (system for system in shown if system in (own, other))
                verdict = {left: "A", right: "B"}.get(
                    {"win": own, "loss": other}.get(outcome), "tie"
                )
                labels = ("ABC"[shown.index(system)] for system in (own, other))
                expected.append((own, other, outcome, left, right, verdict, *labels))

    columns = ("system", "baseline", "outcome", "shown_as_a", "shown_as_b", "verdict")
    assert export(study, "judgments", *columns, "system_label", "baseline_label") == expected
    assert export(study, "win-rates", "system", "grades", *TALLY) == [
        ("x", "24", "12", "6", "6"),
        ("y", "24", "12", "0", "12"),
    ]
    assert export(study, "head-to-head", "system", "opponent", *TALLY) == [
        ("x", "y", "6", "6", "12"),
        ("x", "expert", "12", "6", "6"),
        ("y", "expert", "12", "0", "12"),
    ]


def test_a_ranking_of_eight_implies_28_pairs_and_one_grade_for_each_system(tmp_path):
    study = study_of(tmp_path, [task("a")], dict.fromkeys("stuvwxy", 1), design="ranking")
    (meeting,) = comparisons_of(study, "a")
    ranks = {system: rank for rank, system in enumerate([*"stu", "expert", *"vwxy"], 1)}
    judge(meeting, "grader", ranks)
    assert len(export(study, "judgments")) == len(export(study, "head-to-head")) == 28
    assert export(study, "win-rates", "grades", "wins") == [("1", "1")] * 3 + [("1", "0")] * 4
    assert [label for (label,) in export(study, "rankings", "label")] == list("ABCDEFGH")


def test_a_sample_that_recurs_in_rankings_weighs_no_more_than_the_other(tmp_path):
    study = study_of(tmp_path, [task("a"), task("b")], {"x": 2, "y": 3}, design="ranking")
    for meeting in comparisons_of(study, "a"):
        judge(meeting, "grader", {"x": 1 if ("x", 1) in meeting[1] else 4, "expert": 2, "y": 3})
    judge(comparisons_of(study, "b")[0], "grader", {"x": 3, "expert": 1, "y": 2})

    # On task a, x's first sample won twice and its second lost: 1/2, not 2/3. Task b gives 0.
    columns = ("grades", "wins", "win_rate")
    x, _ = export(study, "win-rates", *columns)
    assert x == ("4", "2", "0.25")
    against_y, against_expert, _ = export(study, "head-to-head", *columns)
    assert against_expert == x
    # Three different pairs of deliverables met on task a, and x won two.
    assert against_y == ("4", "2", "0.333333")


def test_a_pair_without_the_baseline_is_reported_head_to_head_only(tmp_path):
    tasks = [task("a"), task("no-expert", cast.LAWYERS, deliverable_files={})]
    study = study_of(tmp_path, tasks, {"x": 1, "y": 1}, design="all-pairs")
    (meeting,) = comparisons_of(study, "no-expert")
    judge(meeting, "grader", {"y": 1, "x": 2})
    seat(meeting, "other", state="handed-back")

    columns = ("grades", "comparisons", "handed_back")
    assert (
        export(study, "win-rates", *columns, "baseline_missing_tasks") == [("0", "1", "0", "1")] * 2
    )
    assert export(study, "head-to-head", "losses", *columns)[0] == ("1", "1", "2", "1")
    assert export(study, "head-to-head", "opponent", "occupation", "grades", by="occupation") == [
        ("y", cast.LAWYERS, "1"),
        ("y", cast.NURSES, "0"),
        *[("expert", cast.NURSES, "0")] * 2,
    ]
    assert export(study, "judgments", "system", "baseline", "score", "against_baseline") == [
        ("x", "y", "0", "false")
    ]
    shown = cast.page(viewer().get(f"/studies/{study.pk}/results/head-to-head/"))
    assert "x y 1 1 0 · 0 · 1" in " ".join(shown.select_one("#head-to-head").text.split())


def test_only_standing_judgments_of_graders_who_are_not_excluded_count(tmp_path):
    study = study_of(tmp_path, [task("a")], {"x": 1})
    (meeting,) = comparisons_of(study, "a")
    won, lost = {"x": 1, "expert": 2}, {"x": 2, "expert": 1}
    judge(meeting, "careful", lost, supersedes=judge(meeting, "careful", won))
    hasty = judge(meeting, "hasty", won).grader
    Enrollment.objects.filter(grader=hasty).update(exclusion_reason="Took <ten> seconds")

    columns = ("grades", "graders", "win_rate", "excluded_wins", "with_excluded_win_rate")
    assert export(study, "win-rates", *columns) == [("1", "1", "0.0", "1", "0.5")]
    assert export(study, "judgments", "outcome", "corrected", "excluded", "excluded_because") == [
        ("loss", "true", "false", ""),
        ("win", "false", "true", "grader"),
    ]
    url, said = f"/studies/{study.pk}/results/", f"{hasty.pseudonym} was excluded, with 1 judgment."
    assert f"{said} The reason given: Took <ten> seconds" in cast.words(
        cast.administrator().get(url)
    )
    for_viewer = cast.words(viewer().get(url))
    assert said in for_viewer
    assert "seconds" not in for_viewer


def test_excluding_one_deliverable_of_a_ranking_leaves_out_every_pair_in_it(tmp_path):
    study = study_of(tmp_path, [task("a")], {"x": 1, "y": 1}, design="ranking")
    (meeting,) = comparisons_of(study, "a")
    judge(meeting, "grader", {"x": 1, "y": 2, "expert": 3})
    set_excluded(study=study, packet=meeting[0].candidates.first().packet, excluded=True)
    columns = ("grades", "excluded_comparisons", "excluded_wins")
    assert export(study, "head-to-head", *columns) == [("0", "1", "1")] * 3
    assert export(study, "judgments", "excluded_because") == [("comparison",)] * 3


def test_a_task_set_aside_for_practice_is_not_missing_work(tmp_path):
    study = study_of(tmp_path, [task("a"), task("b", deliverable_files={})], {"x": 1})
    dropout = Dropout.objects.get()
    Dropout.objects.all().delete()
    Dropout.objects.create(
        study=study, system=dropout.system, version=dropout.version, reason="practice"
    )
    judge(comparisons_of(study, "a")[0], "grader", {"x": 1, "expert": 2})
    columns = ("practice_tasks", "missing_tasks", "baseline_missing_tasks")
    assert export(study, "win-rates", *columns) == [("1", "0", "0")]
    shown = cast.words(viewer().get(f"/studies/{study.pk}/results/"))
    assert "1 task was set aside for practice" in shown


def test_intervals_from_simulated_rankings_cover_the_true_rates():
    random = np.random.default_rng(1)
    studies = [simulate_rankings(Design(44, 10), random) for _ in range(300)]
    for estimates, other in zip(zip(*studies, strict=True), (0, 2), strict=True):
        truth = true_ranking_rate(other)
        assert np.mean([each.rate for each in estimates]) == pytest.approx(truth, abs=0.015)
        assert 0.92 <= np.mean([each.low <= truth <= each.high for each in estimates]) <= 0.99
