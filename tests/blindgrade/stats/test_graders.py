import numpy as np
import pytest

from blindgrade.errors import Refusal
from blindgrade.stats import grader_profiles, share, side_bias


def study(random, *, tasks=120, graders=6):
    """Every grader scores every task, and they are all alike."""
    task, grader = np.divmod(np.arange(tasks * graders), graders)
    impression = random.normal(0, 1, tasks)[task] + random.normal(0, 0.5, len(task))
    return {
        "scores": np.digitize(impression, [-0.25, 0.25]) / 2,
        "tasks": task,
        "graders": grader,
        "seconds": random.lognormal(7, 0.6, len(task)),
        "shown_first": random.random(len(task)) < 0.5,
    }


def profiles(shown_first, scores, **columns):
    firsts = np.where(shown_first, scores, 1 - scores)
    return grader_profiles(scores, first_scores=firsts, **columns)


def flagged(grades):
    found = profiles(**grades)
    return {one.grader: [flag.kind for flag in one.flags] for one in found if one.flags}


def test_a_profile_has_each_graders_own_figures():
    ann, bob = grader_profiles(
        [1, 0.5, 0, 1, 1],
        tasks="tuvtu",
        graders=["ann"] * 3 + ["bob"] * 2,
        first_scores=[1, 0.5, 1, None, None],
        seconds=[60, 90, 300, None, None],
    )
    assert (ann.grades, ann.tasks, ann.total_seconds, ann.median_seconds) == (3, 3, 450, 90)
    figures = ann.side_bias, ann.tie_rate, ann.agreement, ann.exact_agreement
    assert [one.value for one in figures] == pytest.approx([2.5 / 3, 1 / 3, 0.75, 0.5])
    assert (bob.total_seconds, bob.side_bias.reason) == (None, "The side shown first is not known.")


def test_a_graders_interval_is_the_one_that_share_gives():
    grades = study(np.random.default_rng(0))
    grades["tasks"] = grades["tasks"] ** 2 // 500
    own = grades["graders"] == 2
    expected = share(grades["scores"][own] == 0.5, tasks=grades["tasks"][own], weigh="rows")
    found = profiles(**grades)[2].tie_rate
    assert (found.value, found.low, found.high) == pytest.approx(
        (expected.value, expected.low, expected.high)
    )


@pytest.mark.parametrize(
    ("column", "habit", "kinds"),
    [
        ("scores", lambda grades: grades["shown_first"] * 1.0, ["side", "agreement"]),
        ("scores", lambda grades: 0.5, ["ties", "agreement"]),
        ("scores", lambda grades: 1 - grades["scores"], ["agreement"]),
        ("seconds", lambda grades: grades["seconds"] / 20, ["speed"]),
    ],
)
def test_a_grader_with_a_bad_habit_is_flagged_alone(column, habit, kinds):
    grades = study(np.random.default_rng(0), tasks=400)
    grades[column] = np.where(grades["graders"] == 3, habit(grades), grades[column])
    assert flagged(grades) == {3: kinds}


def test_nobody_is_flagged_on_nine_tasks():
    (only,) = grader_profiles(
        [1] * 90, tasks=list(range(9)) * 10, graders="g" * 90, first_scores=[1] * 90
    )
    assert (only.flags, only.reason) == ((), "Nobody is flagged on fewer than 10 tasks.")


@pytest.mark.parametrize("graders", [3, 40])
def test_false_alarms_are_rare_however_many_graders_there_are(graders):
    random = np.random.default_rng(0)
    assert sum(bool(flagged(study(random, tasks=30, graders=graders))) for _ in range(40)) <= 2


def test_a_side_that_always_wins_keeps_a_width():
    found = side_bias([1] * 30, tasks=range(30))
    assert 0.8 < found.low < found.value == found.high == 1


def test_a_negative_time_is_refused():
    with pytest.raises(Refusal, match="`seconds` must be 0 or more where it is known, not -1"):
        grader_profiles([1], tasks="t", graders="g", seconds=[-1])
