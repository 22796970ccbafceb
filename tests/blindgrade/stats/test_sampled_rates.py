import numpy as np
import pytest

from benchmarks.trust import Design, simulate_rates
from blindgrade import stats
from blindgrade.errors import Refusal

pytestmark = pytest.mark.filterwarnings("error")
RANDOM = np.random.default_rng(0)
TRUTH = (RANDOM.random(200) < 0.4) * 1.0
GUESSED = np.maximum(TRUTH, RANDOM.random(200) < 0.3)


def sampled(graded, drawn, truth=TRUTH, guessed=GUESSED):
    graded = list(graded)
    return stats.sampled_rate(
        truth[graded], tasks=graded, automated=dict(enumerate(guessed)), drawn=drawn
    )


def test_the_estimate_is_ppis_and_the_interval_is_wider():
    plain = stats.corrected_rate(GUESSED, experts=np.where(np.arange(200) < 50, TRUTH, np.nan))
    found = sampled(range(50), range(50))
    assert (found.rate, found.weight) == pytest.approx((plain.rate, plain.weight))
    assert found.low < TRUTH.mean() < found.high < GUESSED.mean() + 0.05
    assert found.high - found.low > plain.high - plain.low


def test_grades_of_tasks_that_were_not_drawn_are_not_used():
    assert sampled([*range(50), *range(120, 150)], range(50)) == sampled(range(50), range(50))


def test_the_interval_allows_for_any_verdict_on_a_drawn_task_with_no_grade():
    found = sampled(range(45), range(50))
    assert (found.checked_tasks, found.ungraded_tasks) == (45, 5)
    for verdict in (0, 1):
        whole = sampled(range(50), range(50), np.where(np.arange(200) < 45, TRUTH, verdict))
        assert found.low <= whole.low < whole.high <= found.high


@pytest.mark.parametrize(
    ("graded", "drawn", "reason"),
    [
        (0, 50, "at least 40"),
        (39, 39, "at least 40"),
        (44, 50, "More than 10%"),
        (199, 199, "use their own rate"),
    ],
)
def test_a_sample_that_cannot_correct_gets_a_sentence(graded, drawn, reason):
    found = sampled(range(graded), range(drawn))
    assert (found.rate, found.low, found.high) == (None, None, None)
    assert reason in found.reason


@pytest.mark.parametrize("truth", [np.zeros(200), np.ones(200), TRUTH])
def test_a_faultless_judge_still_leaves_a_real_interval(truth):
    found = sampled(range(40), range(40), truth, truth)
    assert found.low <= found.rate <= found.high
    assert found.high - found.low > 0.05


def test_a_drawn_task_needs_the_judges_score():
    with pytest.raises(Refusal, match="has none for 200"):
        sampled(range(50), [200])


def test_the_interval_holds_where_the_judges_own_does_not():
    design, random = Design("", experts=3, leniency=0.1), np.random.default_rng(0)
    studies = [simulate_rates(design, random) for _ in range(150)]
    judge, _, _, corrected = (
        np.mean([one.low <= design.true_rate <= one.high for one in column])
        for column in zip(*studies, strict=True)
    )
    assert judge < 0.3
    assert corrected > 0.92
