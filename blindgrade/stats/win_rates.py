"""A win rate with a Korn–Graubard interval, in which the task is the unit."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Clusters, Floats

# Rounding leaves about 1e-32 where the variance is zero; real grades never come near this.
NO_VARIANCE = 1e-24
# Graders, counted by their share of the work. Below this (one of two does four fifths), the others'
# few grades cannot show how graders differ, and would only stretch the interval from 0 to 1.
SMALLEST_POOL = 1.5


@dataclass(frozen=True)
class Estimate:
    """A rate from 0 to 1. It is None without grades, and its bounds are None below two tasks."""

    rate: float | None
    low: float | None
    high: float | None
    tasks: int
    grades: int
    allows_for_graders: bool = False
    """If not, the interval holds only for those who graded."""


@dataclass(frozen=True)
class _Evidence:
    """How many independent trials the grades are worth, and how well that number is known."""

    trials: float
    degrees_of_freedom: float


def win_rate(
    scores: Sequence[float],
    *,
    tasks: Sequence[Hashable],
    samples: Sequence[Hashable] | None = None,
    graders: Sequence[Hashable] | None = None,
    confidence: float = 0.95,
) -> Estimate:
    """Average the grades of each sample, the samples of each task, and then the tasks.

    The sequences have one entry per grade, and a score runs from 0 (lost) to 1 (won). A sample's id
    need only be unique within its task. Given `graders` who share the work, the interval also
    allows for their being a few of many who might have graded.
    """
    values = np.asarray(scores, dtype=np.float64)
    _check(values, confidence, tasks=tasks, samples=samples, graders=graders)
    grades = len(values)
    if grades == 0:
        return Estimate(rate=None, low=None, high=None, tasks=0, grades=0)

    by_task = Clusters(tasks)
    by_sample = by_task if samples is None else Clusters(zip(tasks, samples, strict=True))
    within_sample = by_sample.shares(np.ones(grades))
    weights = by_task.shares(within_sample) / by_task.count
    # Dividing by the total keeps a clean sweep at exactly 1.
    rate = float(np.sum(weights * values) / np.sum(weights))
    if by_task.count < 2:
        return Estimate(rate=rate, low=None, high=None, tasks=1, grades=grades)

    variance = by_task.variance(scores=values, weights=weights)
    trials = rate * (1 - rate) / variance if variance > NO_VARIANCE else by_task.count
    evidence = _Evidence(min(max(trials, by_task.count), grades), by_task.count - 1)
    pooled = graders is not None and _pool_size(graders, weights) >= SMALLEST_POOL
    if graders is not None and pooled:
        evidence = _allow_for_graders(evidence, rate, values, weights, tasks, graders)
    low, high = _clopper_pearson(rate, evidence, confidence)
    return Estimate(rate, low, high, by_task.count, grades, allows_for_graders=pooled)


def _pool_size(graders: Sequence[Hashable], weights: Floats) -> float:
    """Kish's effective number: as many as there are when they share the work equally."""
    workloads = Clusters(graders).sums(weights)
    return 1 / float(workloads @ workloads)


def _check(scores: Floats, confidence: float, **ids: Sequence[Hashable] | None) -> None:
    if not 0 < confidence < 1:
        raise Refusal(f"The confidence must be between 0 and 1, such as 0.95, not {confidence}.")
    for name, column in ids.items():
        if column is not None and len(column) != len(scores):
            raise Refusal(
                f"`{name}` needs one id per score: it has {len(column)} for {len(scores)}."
            )
    outside = scores[~((scores >= 0) & (scores <= 1))]
    if outside.size:
        raise Refusal(f"A score must be from 0 to 1, not {outside[0]:g}.")


def _allow_for_graders(
    evidence: _Evidence,
    rate: float,
    scores: Floats,
    weights: Floats,
    tasks: Sequence[Hashable],
    graders: Sequence[Hashable],
) -> _Evidence:
    """Add the variance that comes of a grader's leaning the same way on different tasks."""
    by_grader = Clusters(graders)
    by_both = Clusters(zip(tasks, graders, strict=True))
    grader_variance = by_grader.variance(scores=scores, weights=weights)
    leniency = grader_variance - by_both.variance(scores=scores, weights=weights)
    if leniency <= NO_VARIANCE:
        return evidence

    # A grader who does most of the work hides most of their own lean in the mean. `seen` is the
    # part of the variance that is expected to show: all of it when workloads are equal.
    workloads = by_grader.sums(weights)
    overlap = float(workloads @ workloads)
    seen = float(np.sum(workloads**2 * (1 - 2 * workloads + overlap) / (1 - workloads))) / overlap
    leniency /= seen
    pool = 1 / overlap

    per_trial = rate * (1 - rate)
    task_variance = per_trial / evidence.trials
    variance = task_variance + leniency
    satterthwaite = variance**2 / (
        task_variance**2 / evidence.degrees_of_freedom + leniency**2 / max(pool - 1, 1)
    )
    return _Evidence(
        trials=min(max(per_trial / variance, pool), evidence.trials),
        degrees_of_freedom=min(satterthwaite, evidence.degrees_of_freedom),
    )


def _clopper_pearson(rate: float, evidence: _Evidence, confidence: float) -> tuple[float, float]:
    tail = (1 - confidence) / 2
    trials = evidence.trials * (ndtri(tail) / stdtrit(evidence.degrees_of_freedom, tail)) ** 2
    won, lost = rate * trials, (1 - rate) * trials
    low = betaincinv(won, lost + 1, tail) if won > 0 else 0
    high = 1 - betaincinv(lost, won + 1, tail) if lost > 0 else 1
    return float(low), float(high)
