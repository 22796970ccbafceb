import pytest

from benchmarks.parts_coverage import Design, simulate
from blindgrade.errors import Refusal
from blindgrade.stats import rate_gap, win_rate


def test_the_gap_is_the_difference_of_the_two_win_rates_and_turns_round():
    scores, tasks, samples = [1, 0, 1, 1, 0, 0, 1, 0], list("aaabccde"), [1, 1, 2, 1, 1, 2, 1, 1]
    first = [task in "ab" for task in tasks]
    gap = rate_gap(scores, in_first=first, tasks=tasks, samples=samples)
    rates = [
        win_rate(scores[at], tasks=tasks[at], samples=samples[at]).rate
        for at in (slice(4), slice(4, None))
    ]
    assert gap.value == pytest.approx(rates[0] - rates[1])
    turned = rate_gap(scores, in_first=[not one for one in first], tasks=tasks, samples=samples)
    assert (turned.low, turned.high) == pytest.approx((-gap.high, -gap.low))


def test_too_little_gives_a_reason_and_a_sweep_keeps_a_width():
    assert rate_gap([], in_first=[], tasks=[]).value is None
    assert rate_gap([1, 0, 0], in_first=[True, False, False], tasks="abc").low is None
    sweep = rate_gap([1] * 20, in_first=[True, False] * 10, tasks=range(20))
    assert sweep.low < -0.2 < 0.2 < sweep.high
    with pytest.raises(Refusal, match="in both groups"):
        rate_gap([1, 0], in_first=[True, False], tasks="aa")


def test_one_grader_for_each_group_is_not_called_allowing_for_graders():
    first = [True, False] * 10
    gap = rate_gap(first, in_first=first, tasks=range(20), graders=first)
    assert not gap.allows_for_graders


@pytest.mark.parametrize("design", [Design(44, 176, 10), Design(110, 110, 8, apart=True)])
def test_the_interval_covers(design):
    assert simulate(design, lift=0.5, studies=300)[0] >= 0.93
