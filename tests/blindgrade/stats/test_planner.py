from dataclasses import astuple
from itertools import product

import numpy as np
import pytest

from benchmarks.coverage import Design, draw_pairs, planned_and_simulated
from blindgrade.errors import Refusal
from blindgrade.stats import GDPVAL_SHARES, VarianceShares, more_grades, plan, variance_shares


@pytest.mark.parametrize(
    "design", [Design(44, 10), Design(110, 30, samples=1, grades_per_sample=1), Design(220, 10)]
)
def test_the_plan_is_within_a_tenth_of_what_win_rate_gives(design):
    planned, simulated = planned_and_simulated(design, studies=100, pilot_tasks=3000)
    assert planned == pytest.approx(simulated, rel=0.1)


def test_one_grade_a_task_is_worth_one_trial_a_task():
    assert plan(tasks=220).half_width == pytest.approx(0.068, abs=0.001)


def test_a_small_pool_sets_a_floor_that_more_tasks_do_not_break():
    assert plan(tasks=100_000, pool=10).half_width > 0.06 > 0.004 > plan(tasks=100_000).half_width


def test_one_task_or_one_grader_comes_with_a_reason():
    assert plan(tasks=1).half_width is None
    assert plan(tasks=50, pool=1).reason == (
        "With one grader, the interval holds for that grader only."
    )


def test_new_tasks_buy_most_then_samples_then_graders():
    ways = [one for one in more_grades(plan(tasks=50), grades=50) if one.way != "mix"]
    assert [(one.way, one.after) for one in ways] == [
        ("tasks", plan(tasks=100)),
        ("samples", plan(tasks=50, samples=2)),
        ("graders", plan(tasks=50, graders_per_sample=2)),
    ]


def test_the_best_mix_uses_up_the_tasks_and_then_the_samples():
    best = more_grades(plan(tasks=50), grades=350, most_tasks=100, most_samples=2)[0]
    assert (best.way, best.grades, best.after.tasks, best.after.samples) == ("mix", 350, 100, 2)
    even = plan(tasks=100, samples=2, graders_per_sample=2)
    assert best.after.half_width == pytest.approx(even.half_width, rel=0.01)


def test_with_few_graders_new_people_buy_more_than_the_same_ones():
    study = plan(tasks=200, pool=3)
    same, joined = (more_grades(study, grades=200, new_graders=count)[0] for count in (0, 3))
    assert joined.narrower_by > same.narrower_by
    assert joined.after == plan(tasks=400, pool=6)


def test_no_way_spends_more_than_it_is_given_or_passes_a_limit():
    for tasks, samples, pool, grades in product((0, 1, 7), (1, 1.3), (None, 2), (0, 1, 10, 333)):
        study = plan(tasks=tasks, samples=samples, graders_per_sample=1.7, pool=pool)
        for one in more_grades(study, grades=grades, most_tasks=9, most_samples=2):
            assert 0 < one.grades <= grades
            assert one.after.tasks <= 9
            assert one.after.samples <= 2
            assert one.after.graders_per_sample <= (pool or np.inf)


def test_shares_are_recovered_from_grades():
    random, samples = np.random.default_rng(0), np.repeat(range(6000), 2)
    ids = samples // 3, samples, random.integers(0, 400, 12_000), np.arange(12_000)
    parts = 0.3, 0.2, 0.1, 0.4
    scores = sum(
        random.normal(0, part**0.5, 12_000)[by] for part, by in zip(parts, ids, strict=True)
    )
    found = variance_shares(0.5 + scores / 20, tasks=ids[0], samples=samples, graders=ids[2])
    assert (astuple(found.shares), found.assumed) == (pytest.approx(parts, abs=0.025), ())


@pytest.mark.parametrize(
    ("samples", "per_sample", "graders", "assumed"),
    [
        (1, 2, 5, ("task", "sample")),
        (2, 1, 5, ("sample", "noise")),
        (1, 1, 1, ("grader", "task", "sample", "noise")),
    ],
)
def test_shares_that_the_design_cannot_show_are_assumed(samples, per_sample, graders, assumed):
    design = Design(40, graders, samples=samples, grades_per_sample=per_sample)
    grades = draw_pairs(design, np.random.default_rng(0))
    found = variance_shares(**grades._asdict())
    assert found.assumed == assumed
    assert (astuple(found.shares) == pytest.approx(astuple(GDPVAL_SHARES))) == (len(assumed) == 4)


def test_impossible_plans_are_refused():
    with pytest.raises(Refusal, match="A pool of 2 cannot give a sample 3 graders"):
        plan(tasks=10, graders_per_sample=3, pool=2)
    with pytest.raises(Refusal, match="add up to 1"):
        VarianceShares(0.5, 0.5, 0.5, 0)
