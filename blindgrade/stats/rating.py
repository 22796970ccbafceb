"""Bradley–Terry ratings on the Elo scale, with intervals in which the task is the unit."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import scipy  # which loads its slow parts on first use

from blindgrade.errors import Refusal
from blindgrade.stats import bradley_terry
from blindgrade.stats.clusters import Clusters, Floats, Labels, Mask, Numbers
from blindgrade.stats.inputs import read_scores
from blindgrade.stats.intervals import NO_GRADES, ONE_TASK, t_quantile
from blindgrade.stats.rating_errors import errors_of
from blindgrade.stats.votes import Votes

BASELINE_RATING = 1000.0
POINTS_PER_LOGIT = 400 / math.log(10)

Flag = Literal["never lost", "never won"]
_OPEN_ENDED: dict[Flag, str] = {
    "never lost": "It has not lost or tied against the baseline, even through other systems, so "
    "the votes give only a lower bound.",
    "never won": "It has not won or tied against the baseline, even through other systems, so "
    "the votes give only an upper bound.",
}


@dataclass(frozen=True)
class Rating:
    """A gap of 400 points is odds of 10 to 1. Where a figure is None, `reason` says why."""

    system: Hashable
    votes: int
    tasks: int
    rating: float | None = None
    low: float | None = None
    high: float | None = None
    standard_error: float | None = None
    """The task-clustered sandwich × T/(T − 1), with nothing added for graders."""
    is_baseline: bool = False
    flag: Flag | None = None
    """If set, the rating rests on a pseudo-tie with the baseline and has one bound at most."""
    reason: str | None = None
    allows_for_graders: bool = False


def ratings(
    scores: Numbers,
    *,
    first: Labels,
    second: Labels,
    tasks: Labels,
    baseline: Hashable,
    graders: Labels | None = None,
    confidence: float = 0.95,
) -> tuple[Rating, ...]:
    """Rate every system by maximum likelihood, the best first and the unrated last.

    A row is one vote between `first` and `second`, scored 1 if the first won, 0.5 for a tie and 0
    if it lost. Give a ranking as a row for each two systems in it: they share a task, so they fall
    in one cluster. The baseline is at 1000, and each interval is of the gap to it. Given `graders`,
    the intervals also allow for graders' tastes; without, they hold for these graders only.
    """
    values = read_scores(
        scores, confidence, first=first, second=second, tasks=tasks, graders=graders
    )
    names, votes = _read_votes(values, first, second, tasks, graders, baseline)
    anchor = names.index(baseline)
    games, won = votes.games, votes.table(values)
    wins = won + (games - won).T
    tasks_of = votes.per_task.clusters_with
    found = [
        Rating(name, int(games[one].sum() + games[:, one].sum()), int(tasks_of[one]))
        for one, name in enumerate(names)
    ]

    # Wins and ties must lead from a system to the baseline and back for its rating to be finite.
    below, above = _reached(wins, anchor), _reached(wins.T, anchor)
    rated, linked = below | above, _reached(wins + wins.T, anchor)
    for one in np.flatnonzero(~rated):
        reason = (
            "Its wins and losses do not yet place it above or below the baseline."
            if linked[one]
            else "No chain of votes links it to the baseline."
        )
        found[one] = replace(found[one], reason=reason)

    kept = np.flatnonzero(rated)
    fitted = _fitted(
        [found[one] for one in kept],
        votes.among(rated),
        wins[np.ix_(kept, kept)],
        anchor=int(np.searchsorted(kept, anchor)),
        sides=(above.astype(int) - below)[kept].tolist(),
        confidence=confidence,
    )
    # Rounded, so that equal systems come in the order of their labels.
    fitted.sort(key=lambda one: -round(one.rating or 0, 6))
    return (*fitted, *(found[one] for one in np.flatnonzero(~rated)))


def _read_votes(
    scores: Floats,
    first: Labels,
    second: Labels,
    tasks: Labels,
    graders: Labels | None,
    baseline: Hashable,
) -> tuple[list[Hashable], Votes]:
    sides = Clusters(first), Clusters(second)
    names = Clusters([*sides[0].labels, *sides[1].labels, baseline]).labels
    numbers = {name: number for number, name in enumerate(names)}
    ours, theirs = (
        side.of_grade
        if side.labels == names
        else np.array([numbers[name] for name in side.labels], np.intp)[side.of_grade]
        for side in sides
    )
    against_itself = ours[ours == theirs]
    if against_itself.size:
        name = names[against_itself[0]]
        raise Refusal(f"A vote must be between two systems, but one has {name!r} on both sides.")
    by_grader = None if graders is None else Clusters(graders)
    return names, Votes(scores, ours, theirs, len(names), Clusters(tasks), by_grader)


def _reached(edges: Floats, start: int) -> Mask:
    reached = newest = np.arange(len(edges)) == start
    while newest.any():
        newest = edges[newest].any(axis=0) & ~reached
        reached = reached | newest
    return np.asarray(reached)


def _fitted(
    systems: list[Rating],
    votes: Votes,
    wins: Floats,
    *,
    anchor: int,
    sides: list[int],
    confidence: float,
) -> list[Rating]:
    """A side is 1 for a system with no upper bound, −1 for one with no lower bound, and else 0."""
    if len(systems) == 1:
        reason = "It is fixed at 1000." if systems[0].votes else NO_GRADES
        return [replace(systems[0], rating=BASELINE_RATING, is_baseline=True, reason=reason)]
    finite = np.array(sides) == 0
    strengths = bradley_terry.fit(
        _with_pseudo_ties(wins, anchor, finite), free=np.arange(len(wins)) != anchor
    )
    errors = errors_of(votes.among(finite), strengths[finite], anchor=int(np.sum(finite[:anchor])))

    fitted = []
    for one, system in enumerate(systems):
        rating = _points(strengths[one])
        system = replace(system, rating=rating)
        if one == anchor:
            system = replace(system, is_baseline=True, reason="It is fixed at 1000.")
        elif side := sides[one]:
            flag: Flag = "never lost" if side > 0 else "never won"
            system = replace(system, flag=flag, reason=ONE_TASK)
            if min(system.tasks, systems[anchor].tasks) > 1:
                by_tasks = _one_vote_a_task(votes, one)
                least = bradley_terry.least_strength(
                    by_tasks if side > 0 else by_tasks.T,
                    one,
                    baseline=anchor,
                    tail=(1 - confidence) / 2,
                )
                system = _bounded(system, flag, _points(side * min(least, side * strengths[one])))
        elif error := errors[int(np.sum(finite[:one]))]:
            reach = POINTS_PER_LOGIT * t_quantile(error.freedom, confidence) * error.variance**0.5
            system = replace(
                system,
                low=rating - reach,
                high=rating + reach,
                standard_error=POINTS_PER_LOGIT * error.between_tasks**0.5 or None,
                allows_for_graders=error.allows_for_graders,
            )
        else:
            system = replace(system, reason=ONE_TASK)
        fitted.append(system)
    return fitted


def _points(strength: float) -> float:
    return BASELINE_RATING + POINTS_PER_LOGIT * float(strength)


def _bounded(system: Rating, flag: Flag, bound: float) -> Rating:
    if not math.isfinite(bound):
        return replace(system, reason="Too few votes link it to the baseline to give a bound.")
    low, high = (bound, None) if flag == "never lost" else (None, bound)
    return replace(system, low=low, high=high, reason=_OPEN_ENDED[flag])


def _with_pseudo_ties(wins: Floats, anchor: int, finite: Mask) -> Floats:
    """One tie with the baseline for each system, or each group of them, that is out of reach."""
    if finite.all():
        return wins
    _, group = scipy.sparse.csgraph.connected_components(wins > 0, connection="strong")
    half_a_win = np.where(finite, 0, 0.5 / np.bincount(group)[group])
    padded = wins.copy()
    padded[anchor] += half_a_win
    padded[:, anchor] += half_a_win
    return padded


def _one_vote_a_task(votes: Votes, system: int) -> Floats:
    """The table of wins if a system's votes on a task were worth one in all, and others' no more.

    Its own are not thinned by how many more its opponent had.
    """
    counts, tasks = votes.per_task.counts, votes.by_task.of_grade
    busier = np.maximum(counts[tasks, votes.first], counts[tasks, votes.second])
    is_own = (votes.first == system) | (votes.second == system)
    weights = 1 / np.where(is_own, counts[tasks, system], busier)
    return votes.table(weights * votes.scores) + votes.table(weights * (1 - votes.scores)).T
