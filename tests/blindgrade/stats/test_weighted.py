import numpy as np
import pytest
from scipy import stats as scipy

from benchmarks.coverage import Design, draw_pairs
from blindgrade.errors import Refusal
from blindgrade.stats import Estimate, weighted_win_rate, win_rate


def test_a_rate_and_its_bounds_worked_by_hand():
    scores, tasks = [1, 1, 1, 0, 0, 0, 1, 0], list("aabbccdd")
    found = weighted_win_rate(scores, weights=np.repeat([40, 30, 20, 10], 2), tasks=tasks)
    # Shares 0.4, 0.3, 0.2 and 0.1 of the task means 1, 0.5, 0 and 0.5.
    assert found.interval.value == pytest.approx(0.6)
    assert (found.effective_tasks, found.largest_share) == pytest.approx((1 / 0.3, 0.4))
    variance = 0.16**2 / 0.6 + 0.03**2 / 0.7 + 0.12**2 / 0.8 + 0.01**2 / 0.9
    trials = 0.6 * 0.4 / variance * (scipy.norm.ppf(0.975) / scipy.t.ppf(0.975, 1 / 0.3 - 1)) ** 2
    assert (found.interval.low, found.interval.high) == pytest.approx(
        (
            scipy.beta.ppf(0.025, 0.6 * trials, 0.4 * trials + 1),
            scipy.beta.ppf(0.975, 0.6 * trials + 1, 0.4 * trials),
        ),
        rel=1e-4,
    )


def test_equal_weights_give_the_plain_rate_with_its_allowance_for_graders():
    scores, tasks, samples, graders = draw_pairs(Design(20, 5), np.random.default_rng(1))
    labels = {"tasks": tasks, "samples": samples, "graders": graders}
    found = weighted_win_rate(scores, weights=np.full(len(scores), 3e11), **labels)
    assert vars(Estimate.of(found.interval)) == pytest.approx(vars(win_rate(scores, **labels)))


def test_a_task_that_outweighs_all_the_rest_leaves_no_interval():
    found = weighted_win_rate([1, 0, 0], weights=[1e99, 1, 1], tasks="abc").interval
    assert (found.value, found.low, found.tasks) == (1, None, 3)
    assert "two tasks’ worth" in found.reason


@pytest.mark.parametrize(
    ("weights", "cause"),
    [([0, 0], "above 0"), ([1, 2], "same weight"), ([1, np.nan], "finite"), ([1], "has 1 for 2")],
)
def test_unusable_weights_are_refused(weights, cause):
    with pytest.raises(Refusal, match=cause):
        weighted_win_rate([1, 0], weights=weights, tasks="aa")
