import numpy as np
import pytest

from blindgrade.errors import Refusal
from blindgrade.stats import blinding_test


def test_chance_follows_the_number_of_candidates():
    correct, tasks = [1, 0] * 50, range(100)
    pairs = blinding_test(correct, candidates=[2] * 100, tasks=tasks)
    mixed = blinding_test(correct, candidates=[2] * 20 + [5] * 80, tasks=tasks)
    assert (pairs.chance, pairs.p, pairs.above_chance) == (0.5, 1, False)
    assert (mixed.chance, mixed.above_chance) == (pytest.approx(0.26), True)


def test_the_p_value_is_where_the_interval_reaches_chance():
    guesses = {"correct": [1, 1, 0] * 20, "candidates": [2] * 60, "tasks": range(60)}
    found = blinding_test(**guesses)
    assert blinding_test(**guesses, confidence=1 - found.p).correct.low == pytest.approx(0.5)


def test_guessing_wrong_every_time_also_tells():
    assert blinding_test([0] * 30, candidates=[2] * 30, tasks=range(30)).below_chance


def test_graders_who_follow_one_false_clue_per_task_raise_few_alarms():
    random, tasks, alarms = np.random.default_rng(0), np.repeat(range(30), 6), 0
    for _ in range(200):
        candidates = random.integers(2, 5, 30)
        right = random.random(30) < 1 / candidates
        alarms += blinding_test(right[tasks], candidates=candidates[tasks], tasks=tasks).p < 0.05
    assert alarms <= 14


def test_a_guess_among_one_is_refused():
    with pytest.raises(Refusal, match="2 or more whole candidates, not 1"):
        blinding_test([1], candidates=[1], tasks="t")
