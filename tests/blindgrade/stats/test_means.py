import pytest
from scipy import stats

from blindgrade.errors import Refusal
from blindgrade.stats import mean, share


@pytest.mark.parametrize("unit", [1, 1e-15, 1e12])
def test_a_mean_has_the_t_interval_of_its_tasks_means_on_any_scale(unit):
    found = mean([value * unit for value in (10, 20, -5, 40, 7)], tasks="aabcd")
    expected = stats.ttest_1samp([15, -5, 40, 7], 0).confidence_interval()
    assert (found.value / unit, found.low / unit, found.high / unit) == pytest.approx(
        (14.25, *expected)
    )


def test_tasks_with_one_mean_give_a_reason_in_place_of_no_width():
    found = mean([0.1, 0.3, 0.2], tasks="aab")
    assert (found.low, found.high) == (None, None)
    assert "same mean" in found.reason


def test_a_share_can_weigh_tasks_or_rows():
    holds = [True, True, True, False]
    assert share(holds, tasks="aaab").value == 0.5
    assert share(holds, tasks="aaab", weigh="rows").value == 0.75


def test_lenient_graders_widen_a_mean():
    scores, tasks = [9, 5, 1, 8, 5, 2] * 10, range(60)
    assert mean(scores, tasks=tasks, graders="abc" * 20).low < 0 < 4 < mean(scores, tasks=tasks).low


def test_a_missing_value_is_refused():
    with pytest.raises(Refusal, match="`values` must hold finite numbers, not nan"):
        mean([1, None], tasks="ab")
