import math

import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import Design, covered, simulate_rating, true_rating
from blindgrade.errors import Refusal
from blindgrade.stats import Rating, ratings


def rate(votes, **options):
    """A vote is the first system, the second, and the first's score. Each has a task of its own."""
    first, second, scores = zip(*votes, strict=True)
    options = {"tasks": range(len(votes)), "baseline": "base", **options}
    return {one.system: one for one in ratings(scores, first=first, second=second, **options)}


def points(chance):
    return pytest.approx(1000 + 400 * math.log10(chance / (1 - chance)), abs=0.01)


def test_odds_of_ten_to_one_are_400_points_and_the_best_comes_first():
    found = rate([("a", "base", 1)] * 10 + [("base", "a", 1)])
    assert [(name, one.rating) for name, one in found.items()] == [
        ("a", pytest.approx(1400)),
        ("base", 1000),
    ]
    assert found["base"] == Rating(
        "base", 11, 11, 1000, is_baseline=True, reason="It is fixed at 1000."
    )


def test_a_tie_is_half_a_win():
    assert rate([("a", "base", 1), ("a", "base", 0.5)])["a"].rating == points(0.75)


def test_without_votes_there_is_only_the_baseline():
    (only,) = ratings([], first=[], second=[], tasks=[], graders=[], baseline="base")
    assert (only.system, only.votes, only.reason) == ("base", 0, "There are no grades yet.")


def test_systems_with_no_link_to_the_baseline_are_unrated():
    found = rate([("a", "base", 0.5)] * 3 + [("x", "y", 0.5)])
    assert found["x"] == Rating("x", 1, 1, reason="No chain of votes links it to the baseline.")
    assert list(found) == ["a", "base", "x", "y"]


def test_beating_only_what_the_baseline_always_beats_gives_no_rating():
    found = rate([("a", "weak", 1), ("base", "weak", 1)] * 5)
    assert (found["a"].rating, found["weak"].flag) == (None, "never won")
    assert "do not yet place it" in found["a"].reason


@pytest.mark.parametrize("per_task", [1, 9])
def test_a_clean_sweep_gets_a_pseudo_tie_and_the_exact_bound_for_its_tasks(per_task):
    votes = [("top", "base", 1), ("bottom", "base", 0)] * 10 * per_task
    found = rate(votes, tasks=np.repeat(range(10), 2 * per_task))
    top, bottom, edge = found["top"], found["bottom"], 0.025 ** (1 / 10)
    assert top.rating == points((10 * per_task + 0.5) / (10 * per_task + 1))
    assert (top.flag, top.high, bottom.flag, bottom.low) == ("never lost", None, "never won", None)
    assert top.low == pytest.approx(2000 - bottom.high)
    assert top.low == points(edge)
    alone = rate(votes[::2], tasks=np.repeat(range(10), per_task))["top"]
    assert alone.low == points(edge)


def test_a_group_that_lost_only_to_itself_is_flagged_as_a_whole():
    found = rate([("a", "b", 1), ("b", "a", 1), ("a", "base", 1)] * 12)
    assert found["a"].flag == found["b"].flag == "never lost"
    assert found["b"].low < found["a"].low < found["a"].rating


def test_one_task_gives_a_rating_without_bounds():
    others = [("b", "base", 1), ("b", "base", 0)]
    found = rate([("a", "base", 1), ("a", "base", 0), *others], tasks="ttuv")
    assert (found["a"].rating, found["a"].low, found["a"].high) == (1000, None, None)
    assert found["a"].reason == "An interval needs at least two tasks."


def test_nothing_but_ties_keeps_the_width_of_independent_votes():
    one = rate([("a", "base", 0.5)] * 16)["a"]
    assert one.high - 1000 == pytest.approx(stats.t.ppf(0.975, 15) * 0.5 * 400 / math.log(10))


def test_repeating_a_tasks_votes_adds_no_certainty():
    votes = [("a", "base", score) for score in (1, 1, 0, 1, 0, 1, 1, 0)]
    once, often = rate(votes)["a"], rate(votes * 20, tasks=list(range(8)) * 20)["a"]
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_graders_who_lean_apart_widen_the_interval_and_one_grader_does_not():
    votes = [("a", "base", score) for score in (1, 1, 0, 1, 0, 0)] * 20
    alone, one, three = (rate(votes, graders=by)["a"] for by in (None, "g" * 120, "xyz" * 40))
    assert one == alone
    assert (alone.allows_for_graders, three.allows_for_graders) == (False, True)
    assert three.high - three.low > 5 * (alone.high - alone.low)


def test_a_task_for_every_vote_among_many_systems_matches_the_textbook_sandwich():
    random = np.random.default_rng(0)
    first = random.integers(0, 20, 3000)
    second, scores = (first + random.integers(1, 20, 3000)) % 20, random.integers(0, 3, 3000) / 2
    found = rate(list(zip(first, second, scores, strict=True)), baseline=0, graders=range(3000))
    design = (np.eye(20)[first] - np.eye(20)[second])[:, 1:]
    logits = np.array([found[one].rating - 1000 for one in range(1, 20)]) * math.log(10) / 400
    chance = 1 / (1 + np.exp(-design @ logits))
    assert design.T @ (scores - chance) == pytest.approx(0, abs=1e-8)
    bread = np.linalg.inv(design.T * (chance * (1 - chance)) @ design)
    errors = np.linalg.norm(design * (scores - chance)[:, None] @ bread, axis=0)
    given = [found[one].standard_error * math.log(10) / 400 for one in range(1, 20)]
    assert given == pytest.approx(errors, rel=0.003)


def test_simulated_rankings_cover_the_true_rating():
    random = np.random.default_rng(1)
    results = [simulate_rating(Design(20, 10), random) for _ in range(200)]
    assert 0.92 <= covered(results, true_rating()) <= 0.99


def test_a_vote_of_a_system_against_itself_is_refused():
    with pytest.raises(Refusal, match="one has 'a' on both sides"):
        rate([("a", "a", 1)])
