import numpy as np
import pytest

from blindgrade.errors import Refusal
from blindgrade.stats import agreement, agreement_between


def test_pooled_figures_weigh_pairs_and_the_papers_weighs_items():
    found = agreement([1, 1, 0.5, 0, 1, 1], tasks="tttuuv", graders="abcaba")
    assert (found.pairs, found.items, found.tasks) == (4, 2, 2)
    assert (found.exact.value, found.graded.value) == pytest.approx((1 / 4, 2 / 4))
    assert found.exact_by_item.value == pytest.approx((1 / 3 + 0) / 2)
    assert found.graded_by_item.value == pytest.approx((2 / 3 + 0) / 2)


def test_leaving_out_ties_drops_every_pair_that_has_one():
    found = agreement([1, 1, 0.5, 0, 1], tasks="tttuu", graders="abcab", ties=False)
    assert (found.pairs, found.exact.value) == (2, 0.5)


def test_a_grader_does_not_agree_with_themselves_unless_asked():
    votes = {"scores": [1, 1, 0], "tasks": "ttt", "graders": "aab"}
    apart, counted = agreement(**votes), agreement(**votes, count_repeats=True)
    assert (apart.pairs, apart.exact.value) == (1, 0)
    assert (counted.pairs, counted.exact.value) == (3, pytest.approx(1 / 3))


def test_a_grader_who_changed_their_mind_gives_each_vote_half_a_say():
    assert agreement([1, 0, 1], tasks="ttt", graders="aab").exact.value == 0.5


def test_repeats_alone_give_no_agreement():
    found = agreement([1, 1, 1], tasks="ttt", graders="aaa")
    assert (found.exact.value, found.alpha.value, found.pairs) == (None, None, 0)
    assert found.reason == "No item has been scored by two graders yet."


def test_perfect_agreement_has_no_interval_of_zero_width():
    found = agreement([1, 1, 0, 0] * 10, tasks=np.repeat(range(20), 2), graders="ab" * 20)
    assert 0.8 < found.exact.low < found.exact.high == 1
    assert (found.alpha.value, found.alpha.low) == (1, None)


def test_alpha_is_unknown_when_every_score_is_the_same():
    found = agreement([1] * 4, tasks="ttuu", graders="abab")
    assert (found.exact.value, found.alpha.value) == (1, None)
    assert "cannot be told from chance" in found.alpha.reason


def test_between_groups_only_pairs_across_them_count():
    found = agreement_between(
        [1, 1, 0, 0.5, 0.5], tasks="tttuu", graders=[0, 1, 0, 0, 1], in_group=[0, 0, 1, 0, 0]
    )
    assert (found.pairs, found.items, found.exact.value) == (2, 1, 0)


def test_alphas_interval_comes_from_leaving_out_each_task():
    random = np.random.default_rng(0)
    tasks, graders = np.repeat(range(15), 3), np.tile(range(3), 15)
    scores = np.clip(tasks % 3 + random.integers(-1, 2, 45), 0, 2) / 2
    found = agreement(scores, tasks=tasks, graders=graders).alpha
    without = [
        agreement(scores[kept], tasks=tasks[kept], graders=graders[kept]).alpha.value
        for kept in tasks != np.arange(15)[:, None]
    ]
    reach = 2.144787 * (14 * np.var(without)) ** 0.5 / (1 - found.value**2)
    assert np.arctanh(found.high) - np.arctanh(found.value) == pytest.approx(reach)


def test_scores_on_no_scale_are_refused():
    with pytest.raises(Refusal, match="at most 21 steps, and these scores have 30"):
        agreement(np.linspace(0, 1, 30), tasks=range(30), graders=range(30))
