from itertools import combinations, product

import numpy as np
import pytest

from blindgrade import stats
from blindgrade.errors import Refusal

pytestmark = pytest.mark.filterwarnings("error")


def of_items(items):
    """Each item is a task, with the judge's score and then the experts'."""
    rows = [
        (score, task, who) for task, scores in enumerate(items) for who, score in enumerate(scores)
    ]
    scores, tasks, graders = zip(*rows, strict=True)
    return stats.judge_agreement(
        scores, tasks=tasks, graders=graders, automated=[who == 0 for who in graders]
    )


def test_both_agreements_are_gdpvals_mean_over_the_items_that_two_experts_graded():
    random = np.random.default_rng(0)
    items = [random.choice([0, 0.5, 1], random.integers(1, 6)).tolist() for _ in range(60)]
    shared = [one for one in items if len(one) > 2]
    found = of_items(items)

    credits = {"exact": lambda a, b: a == b, "graded": lambda a, b: 1 - abs(a - b)}
    for name, credit in credits.items():
        judge, experts = (
            np.mean([np.mean([credit(*pair) for pair in pairs(one)]) for one in shared])
            for pairs in (
                lambda one: product(one[:1], one[1:]),
                lambda one: combinations(one[1:], 2),
            )
        )
        contrast = getattr(found, name)
        assert (contrast.first.value, contrast.second.value) == pytest.approx((judge, experts))
        assert contrast.gap.low < judge - experts < contrast.gap.high
        assert contrast.gap.count == len(shared)


def test_the_two_intervals_are_those_of_the_other_estimators_of_agreement():
    scores = np.random.default_rng(0).choice([0, 0.5, 1], (30, 4))
    found = of_items(scores.tolist()).graded
    tasks, graders = np.indices(scores.shape)
    between = stats.agreement_between(
        scores.ravel(), tasks=tasks.ravel(), graders=graders.ravel(), in_group=graders.ravel() == 0
    )
    among = stats.agreement(
        scores[:, 1:].ravel(), tasks=tasks[:, 1:].ravel(), graders=graders[:, 1:].ravel()
    )
    for ours, theirs in (found.first, between.graded_by_item), (found.second, among.graded_by_item):
        assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high))


def test_an_expert_who_votes_twice_is_not_two_experts():
    found = stats.judge_agreement(
        [1, 1, 1], tasks=[1, 1, 1], graders=["j", "a", "a"], automated=[True, False, False]
    )
    assert found.exact.gap.value is None
    assert found.exact.gap.reason == "Nothing that the judge graded has been graded by two experts."


@pytest.mark.parametrize(("tasks", "sign"), [(19, 0), (20, -1)])
def test_a_gap_has_an_interval_from_twenty_tasks_on(tasks, sign):
    found = of_items([(task % 3 == 0, 1, 1) for task in range(tasks)]).exact
    assert (found.sign, found.gap.low is None) == (sign, not sign)
    assert found.second.low < found.second.high == 1


def test_a_gap_that_never_varies_has_a_sentence_and_no_interval():
    gap = of_items([(1, 1, 1)] * 30).graded.gap
    assert (gap.value, gap.low, gap.high) == (0, None, None)
    assert "spread is not known" in gap.reason


def test_the_judges_rows_must_be_marked_true_or_false():
    with pytest.raises(Refusal, match="`automated` must be true or false"):
        stats.judge_agreement([1, 0], tasks=[1, 1], graders=[1, 2], automated=[2, 0])
