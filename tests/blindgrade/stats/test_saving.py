import math

import pytest

from blindgrade.errors import Refusal
from blindgrade.stats import Estimate, Ratio, savings

TASK = {"expert": 100, "model": 5, "review": 15}


@pytest.mark.parametrize(
    ("rate", "speed", "cost"),
    [
        (0.125, (327, 0.87, 0.46), (5172, 0.90, 0.53)),
        (0.291, (186, 1.02, 1.06), (1265, 1.06, 1.22)),
        (0.352, (161, 1.08, 1.28), (480, 1.13, 1.47)),
        (0.390, (90, 1.12, 1.39), (474, 1.18, 1.63)),
    ],
)
def test_the_gdpval_papers_table_comes_out(rate, speed, cost):
    for expert, review, published in (404, 109, speed), (361, 86, cost):
        found = savings(rate, expert=expert, model=expert / published[0], review=review)
        ratios = found.naive.value, found.try_once.value, found.try_n.value
        assert ratios == pytest.approx(published, abs=0.01)


def test_two_tries_cost_a_second_one_only_after_a_failure():
    assert savings(0.5, **TASK, tries=2).try_n.value == pytest.approx(100 / (20 + 10 + 25))


@pytest.mark.parametrize("rate", [0, 1e-300])
def test_a_model_that_never_succeeds_only_adds_work(rate):
    assert savings(rate, **TASK, tries=3).try_n.value == pytest.approx(100 / 160)
    assert savings(rate, **TASK).try_n.value == pytest.approx(0)


def test_the_bounds_are_those_of_the_win_rate():
    found = savings(Estimate(0.5, 0, 1, 2, 2), **TASK)
    assert found.try_once == Ratio(100 / 70, 100 / 120, 5)
    assert found.try_n == Ratio(2.5, 0, 5)


@pytest.mark.parametrize("unknown", [None, math.nan])
def test_an_unknown_input_costs_only_the_ratios_that_need_it(unknown):
    found = savings(0.5, **{**TASK, "review": unknown})
    assert found.naive.value == 20
    assert found.try_once == Ratio(None, reason="What a review takes is not known.")
    assert savings(unknown, **TASK).try_n.reason == "The win rate is not known."
    assert savings(0.5, **{**TASK, "model": unknown}).naive.value is None


def test_a_free_model_has_no_naive_ratio():
    found = savings(0.5, **{**TASK, "model": 0})
    assert (found.naive.value, found.try_once.value) == (None, 100 / 65)


@pytest.mark.parametrize("bad", [{"tries": 0}, {"tries": 1.5}, {"review": -1}, {"accepted": 39}])
def test_bad_input_is_refused_by_name(bad):
    with pytest.raises(Refusal, match=f"`{next(iter(bad))}` must be"):
        savings(**{"accepted": 0.5, **TASK, **bad})
