"""CPU seconds for ratings with intervals, against other libraries, and for a results page's sums.

The other libraries are no dependency of the project. docs/statistics.md has the command.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

import numpy as np

from blindgrade import stats
from blindgrade.stats.clusters import Floats, Integers
from blindgrade.stats.rating import BASELINE_RATING, POINTS_PER_LOGIT

T = TypeVar("T")
SYSTEMS, VOTES_PER_TASK, RESAMPLES = 50, 100, 1000


class Votes(NamedTuple):
    scores: Floats
    first: Integers
    second: Integers
    tasks: Integers


class Rated(NamedTuple):
    logits: Floats
    widths: Floats


def draw_votes(count: int) -> Votes:
    random = np.random.default_rng(0)
    first = random.integers(0, SYSTEMS, count)
    second = (first + random.integers(1, SYSTEMS, count)) % SYSTEMS
    tasks = random.integers(0, count // VOTES_PER_TASK, count)
    strengths = random.normal(0, 0.7, SYSTEMS) + random.normal(0, 0.5, (tasks.max() + 1, SYSTEMS))
    margins = strengths[tasks, first] - strengths[tasks, second] + random.logistic(size=count)
    return Votes(np.digitize(margins, [-0.4, 0.4]) / 2, first, second, tasks)


def ours(votes: Votes) -> Rated:
    found = {one.system: one for one in stats.ratings(**votes._asdict(), baseline=0)}
    table = [(found[one].rating, found[one].low, found[one].high) for one in range(SYSTEMS)]
    rating, low, high = (np.array(table, dtype=float).T - BASELINE_RATING) / POINTS_PER_LOGIT
    return Rated(rating, high - low)


def _tallied(votes: Votes) -> tuple[Votes, Floats]:
    """Each distinct vote once, and how often it was cast."""
    kinds = (votes.first * SYSTEMS + votes.second) * 3 + (2 * votes.scores).astype(np.intp)
    counts = np.bincount(kinds)
    pairs, halves = np.divmod(np.flatnonzero(counts), 3)
    distinct = Votes(halves / 2, pairs // SYSTEMS, pairs % SYSTEMS, pairs * 0)
    return distinct, counts[counts > 0].astype(np.float64)


def _bootstrapped(fit: Callable[[Floats], Floats], counts: Floats) -> Rated:
    """Resampling the tally is the cheapest bootstrap there is, and cheaper than one over tasks."""
    random, total = np.random.default_rng(0), int(counts.sum())
    draws = random.multinomial(total, counts / total, RESAMPLES).astype(np.float64)
    logits = np.array([fit(draw) for draw in draws])
    low, high = np.quantile(logits - logits[:, :1], [0.025, 0.975], axis=0)
    return Rated(fit(counts), high - low)


def choix(votes: Votes) -> Rated:
    library = import_module("choix")
    (scores, first, second, _), counts = _tallied(votes)
    start = None

    def fit(weights: Floats) -> Floats:
        won = np.bincount(first * SYSTEMS + second, weights * scores, SYSTEMS**2)
        won += np.bincount(second * SYSTEMS + first, weights * (1 - scores), SYSTEMS**2)
        wins = won.reshape(SYSTEMS, SYSTEMS)
        return np.asarray(library.ilsr_pairwise_dense(wins, initial_params=start, tol=1e-4))

    start = fit(counts)
    return _bootstrapped(fit, counts)


def evalica(votes: Votes) -> Rated:
    library, index = import_module("evalica"), import_module("pandas").Index(range(SYSTEMS))
    (scores, first, second, _), counts = _tallied(votes)
    outcomes = {1: library.Winner.X, 0.5: library.Winner.Draw, 0: library.Winner.Y}
    rows = first.tolist(), second.tolist(), [outcomes[score] for score in scores]

    def fit(weights: Floats) -> Floats:
        result = library.bradley_terry(*rows, index=index, weights=weights.tolist())
        return np.asarray(np.log(result.scores.sort_index().to_numpy()))

    return _bootstrapped(fit, counts)


def _arena_sandwich(dataset: Any) -> Rated:
    model = import_module("arena_rank.models.bradley_terry").BradleyTerry(SYSTEMS)
    result = model.compute_ratings_and_cis(dataset, ci_method="sandwich")
    rating, low, high = (
        np.asarray(result[name]) / POINTS_PER_LOGIT
        for name in ("ratings", "rating_lower", "rating_upper")
    )
    return Rated(rating, high - low)


def _arena_datasets() -> Any:
    import_module("arena_rank.models.bradley_terry")  # it turns on 64-bit numbers
    return import_module("arena_rank.utils.data_utils").PairDataset


def arena_rank(votes: Votes) -> Rated:
    columns = {"model_a": votes.first, "model_b": votes.second, "winner": votes.scores}
    frame = import_module("pandas").DataFrame(columns)
    return _arena_sandwich(_arena_datasets().from_pandas(frame, outcome_map=float))


def arena_rank_on_a_tally(votes: Votes) -> Rated:
    """With its own reading of the votes, which is most of its time, replaced by ours."""
    datasets, array = _arena_datasets(), import_module("jax.numpy").asarray
    (scores, first, second, _), counts = _tallied(votes)
    columns = np.column_stack([first, second]), scores, counts, np.ones(len(counts)), counts
    return _arena_sandwich(datasets(list(range(SYSTEMS)), *map(array, columns)))


# Each way, what its interval takes as independent, and its runs. A second run has JAX compiled.
WAYS: dict[str, tuple[Callable[[Votes], Rated], str, int]] = {
    "Blindgrade": (ours, "tasks", 3),
    "choix, 1,000 resamples of a tally": (choix, "votes", 2),
    "evalica, 1,000 resamples of a tally": (evalica, "votes", 1),
    "arena-rank, sandwich": (arena_rank, "votes", 2),
    "arena-rank, sandwich on a tally made for it": (arena_rank_on_a_tally, "votes", 3),
}


def _timed(work: Callable[[], T], runs: int) -> tuple[float, T]:
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def compare(votes: Votes) -> None:
    for name in "choix", "evalica", "pandas":
        import_module(name)
    print("| Library | Unit of the interval | CPU seconds | Times ours | Largest gap in points |")
    print("|---|---|---|---|---|")
    reference = None
    for name, (way, unit, runs) in WAYS.items():
        seconds, rated = _timed(partial(way, votes), runs)
        reference = reference or (seconds, rated.logits)
        gap = POINTS_PER_LOGIT * np.abs(rated.logits - rated.logits[0] - reference[1]).max()
        if not (gap < 0.1 and (rated.widths[1:] > 0).all()):
            raise SystemExit(f"{name} gave no intervals, or ratings up to {gap:g} points away.")
        row = name, unit, f"{seconds:.3f}", f"{seconds / reference[0]:.1f}", f"{gap:.4f}"
        print("|", " | ".join(row), "|", flush=True)


def results_page(rows: int = 100_000) -> Callable[[], object]:
    """Every estimator once, and win rates for each of 8 systems, on 1,320 tasks by 200 graders."""
    random = np.random.default_rng(0)
    tasks, samples, graders, systems, halves = (
        random.integers(0, count, rows) for count in (1320, 3, 200, 8, 3)
    )
    scores, items, seconds = halves / 2, systems * 3 + samples, random.lognormal(7, 1, rows)
    who: dict[str, Any] = {"tasks": tasks, "graders": graders}
    return lambda: [
        [
            stats.win_rate(won[own], tasks=tasks[own], samples=samples[own], graders=graders[own])
            for own in systems == np.arange(8)[:, None]
            for won in (scores == 1, scores > 0)
        ],
        stats.ratings(scores, first=systems + 1, second=systems * 0, baseline=0, **who),
        stats.differences(scores, systems=systems, samples=samples, **who),
        stats.agreement(scores, items=items, **who),
        stats.grader_profiles(scores, items=items, first_scores=scores, seconds=seconds, **who),
        stats.blinding_test(scores == 1, candidates=samples + 2, **who),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--votes", type=int, default=1_000_000)
    parser.add_argument("--no-peers", action="store_true", help="time only the results page")
    options = parser.parse_args()
    print(f"A results page's sums, 100,000 judgments: {_timed(results_page(), 3)[0]:.2f} s\n")
    if not options.no_peers:
        compare(draw_votes(options.votes))


if __name__ == "__main__":
    main()
