import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.coverage import TRUE_RATE, Design, simulate
from blindgrade.errors import Refusal
from blindgrade.stats import Estimate, win_rate
from tests.real_data import DATA

grade_lists = st.lists(
    st.tuples(st.sampled_from([0, 0.1, 0.5, 1]), *(st.integers(0, top) for top in (5, 2, 3))),
    min_size=2,
    max_size=40,
).filter(lambda grades: len({grade[1] for grade in grades}) > 1)


def estimate(grades, **overrides):
    scores, tasks, samples, graders = zip(*grades, strict=True)
    return win_rate(scores, **{"tasks": tasks, "samples": samples, "graders": graders, **overrides})


def bounds(result):
    return result.low, result.high


def korn_graubard(rate, trials, degrees_of_freedom):
    n = trials * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, degrees_of_freedom)) ** 2
    won, lost = rate * n, (1 - rate) * n
    return pytest.approx(
        (stats.beta.ppf(0.025, won, lost + 1), stats.beta.ppf(0.975, won + 1, lost))
    )


def test_no_grades_give_no_rate():
    assert win_rate([], tasks=[], samples=[], graders=[]) == Estimate(None, None, None, 0, 0)


def test_one_task_gives_a_rate_without_bounds():
    assert win_rate([1, 0.5], tasks="tt", graders="ab") == Estimate(0.75, None, None, 1, 2)


def test_a_task_counts_once_however_often_it_was_graded():
    assert win_rate([0, 0, 0, 1], tasks="aaab").rate == 0.5


def test_a_sample_counts_once_within_its_task():
    assert win_rate([0, 0, 0, 1, 1], tasks="aaaab", samples=[1, 1, 1, 2, 1]).rate == 0.75


@pytest.mark.parametrize("count", [2, 7, 10, 49])
def test_a_clean_sweep_is_exact_and_keeps_a_real_width(count):
    tasks, graders = list(range(count)) * 3, sorted("abc" * count)
    trials = count * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, count - 1)) ** 2
    edge = 0.025 ** (1 / trials)
    won = win_rate([1] * count * 3, tasks=tasks, graders=graders)
    lost = win_rate([0] * count * 3, tasks=tasks, graders=graders)
    assert (won.rate, won.low, won.high) == (1, pytest.approx(edge), 1)
    assert (lost.rate, lost.low, lost.high) == (0, 0, pytest.approx(1 - edge))


def test_task_means_that_differ_only_by_rounding_count_as_one_trial_each():
    scores = [0.1, 0.2, 0.3, 0.3, 0.2, 0.1, 0.2, 0.2, 0.2, 0.0, 0.0, 0.6]
    assert bounds(win_rate(scores, tasks="aaabbbcccddd")) == korn_graubard(0.2, 4, 3)


def test_graders_who_lean_apart_add_their_variance():
    table = np.array([[1, 1, 0], [1, 0, 0], [1, 1, 1], [1, 0.5, 0], [0, 0, 0], [1, 1, 0]] * 5)
    by_task, by_grader, by_both = (
        stats.sem(means) ** 2 for means in (table.mean(1), table.mean(0), table.ravel())
    )
    leniency, rate = by_grader - by_both, table.mean()
    variance = by_task + leniency
    freedom = variance**2 / (by_task**2 / 29 + by_grader**2 / 2)
    result = win_rate(table.ravel(), tasks=np.repeat(range(30), 3), graders="abc" * 30)
    assert bounds(result) == korn_graubard(rate, rate * (1 - rate) / variance, freedom)


def test_two_graders_who_always_disagree_leave_the_rate_unknown():
    result = win_rate([1, 0] * 100, tasks=np.repeat(range(100), 2), graders="ab" * 100)
    assert (result.rate, *bounds(result)) == pytest.approx((0.5, 0, 1), abs=0.001)


@given(grade_lists)
@settings(max_examples=300)
def test_allowing_for_graders_never_narrows_the_interval(grades):
    alone, both = estimate(grades, graders=None), estimate(grades)
    assert both.rate == alone.rate
    assert 0 <= both.low <= alone.low <= alone.rate <= alone.high <= both.high <= 1


@given(grade_lists)
def test_one_grader_or_a_new_one_for_each_grade_changes_nothing(grades):
    alone = estimate(grades, graders=None)
    assert estimate(grades, graders=["only"] * len(grades)) == alone
    assert bounds(estimate(grades, graders=range(len(grades)))) == bounds(alone)


@given(grade_lists)
def test_the_other_side_gets_the_mirror_image(grades):
    ours, theirs = estimate(grades), estimate([(1 - score, *ids) for score, *ids in grades])
    assert bounds(theirs) == pytest.approx((1 - ours.high, 1 - ours.low), abs=1e-9)


@given(grade_lists)
def test_the_order_of_grades_does_not_matter(grades):
    assert bounds(estimate(sorted(grades))) == pytest.approx(bounds(estimate(grades)), abs=1e-9)


def test_more_confidence_takes_a_wider_interval():
    usual, strict = (
        win_rate([1, 0, 1, 0.5, 1, 0], tasks="abcdef", confidence=level) for level in (0.95, 0.99)
    )
    assert strict.low < usual.low < usual.high < strict.high


@pytest.mark.parametrize("design", [Design(44, 10), Design(44, 33, occupations=11)])
def test_simulated_studies_cover_the_true_rate(design):
    random = np.random.default_rng(1)
    results = [simulate(design, random)[1] for _ in range(400)]
    assert 0.93 <= np.mean([each.low <= TRUE_RATE <= each.high for each in results]) <= 0.99


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([1, 2], {}, "A score must be from 0 to 1, not 2."),
        ([1, math.nan], {}, "A score must be from 0 to 1, not nan."),
        ([], {}, "`tasks` needs one id per score: it has 2 for 0."),
        ([1, 0], {"graders": "g"}, "`graders` needs one id per score: it has 1 for 2."),
        (
            [1, 0],
            {"confidence": 95},
            "The confidence must be between 0 and 1, such as 0.95, not 95.",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(scores, options, message):
    with pytest.raises(Refusal) as refusal:
        win_rate(scores, tasks="ab", **options)
    assert str(refusal.value) == message


@pytest.mark.real_data
@pytest.mark.parametrize(("measure", "tie"), [("win", 0), ("half", 0.5), ("win_or_tie", 1)])
def test_mt_bench_votes_give_the_reference_intervals(measure, tie):
    folder = DATA / "mt-bench"
    expected = json.loads((folder / "expected.json").read_text())["win_rates"]["value"]
    votes = [json.loads(line) for line in (folder / "human.jsonl").read_text().splitlines()]
    assert len(expected) == 5
    for system, reference in expected.items():
        grades = [
            (
                vote[vote["winner"]] == system if vote["winner"] in vote else tie,
                vote["question_id"],
                vote["turn"],
                vote["judge"],
            )
            for vote in votes
            if {vote["model_a"], vote["model_b"]} == {system, "gpt-3.5-turbo"}
        ]
        result = estimate(grades, graders=None)
        assert (result.tasks, result.grades) == (reference["tasks"], reference["grades"])
        assert result.rate == pytest.approx(reference[measure]["task_mean"], abs=1e-12)
        assert bounds(result) == pytest.approx(reference[measure]["korn_graubard"], abs=1e-9)


def test_one_grade_by_a_second_grader_does_not_stretch_the_interval_from_0_to_1():
    scores, tasks = [1, 1, 0] * 35 + [0], range(106)
    nearly_alone = win_rate(scores, tasks=tasks, graders=["a"] * 105 + ["b"])
    assert nearly_alone == win_rate(scores, tasks=tasks)
    assert not nearly_alone.allows_for_graders
    assert win_rate(scores, tasks=tasks, graders=["a", "b"] * 53).allows_for_graders
