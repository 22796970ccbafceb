"""The difference between one system's rates on two groups of tasks."""

from collections.abc import Collection
from math import hypot

import numpy as np

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Clusters, Floats, Labels, Mask, Numbers
from blindgrade.stats.inputs import read_scores
from blindgrade.stats.intervals import Interval, t_quantile
from blindgrade.stats.leniency import Leniency, leniency_in
from blindgrade.stats.means import Rows, task_weights

_MOSTLY_SHARED = 0.5


def rate_gap(
    scores: Numbers,
    *,
    in_first: Collection[bool],
    tasks: Labels,
    samples: Labels | None = None,
    graders: Labels | None = None,
    confidence: float = 0.95,
) -> Interval:
    """The `win_rate` of the rows that are `in_first`, less that of the others.

    No task may be in both groups. The two rates' own intervals are combined as in Newcombe's
    method, which keeps a width at a clean sweep. Given `graders`, it widens for their leniency
    where that does not cancel, as it does for a grader who worked equally on both groups.
    """
    values = read_scores(
        scores, confidence, in_first=in_first, tasks=tasks, samples=samples, graders=graders
    )
    first, by_task = np.asarray(in_first, np.bool_), Clusters(tasks)
    if first.all() or not first.any():
        return Interval(None, reason="A difference needs grades in both groups of tasks.")
    sides = [(rows, by_task.among(rows)) for rows in (first, ~first)]
    if sum(own.count for _, own in sides) != by_task.count:
        raise Refusal("A task is in both groups. To compare systems, use `differences`.")
    weights = task_weights(by_task, samples)
    weights /= np.where(first, *(own.count for _, own in sides))
    ours, theirs = (Rows(weights[rows], own).share(values[rows], confidence) for rows, own in sides)
    first_rate, second_rate = ours.value or 0.0, theirs.value or 0.0
    gap, counts = first_rate - second_rate, (by_task.count, len(values))
    if ours.low is None or theirs.low is None:
        return Interval(gap, None, None, *counts, "An interval needs two tasks in each group.")

    by_grader = None if graders is None else Clusters(graders)
    if by_grader and _shared_work(by_grader, weights, first) < _MOSTLY_SHARED:
        # Little leniency cancels, and each group's own interval knows its own graders best.
        ours, theirs = (
            Rows(weights[rows], own, by_grader.among(rows)).share(values[rows], confidence)
            for rows, own in sides
        )
        reaches = _reaches(ours, theirs)
        allows_for_graders = ours.allows_for_graders and theirs.allows_for_graders
    else:
        signed = 2 * np.where(first, values - first_rate, second_rate - values)
        leniency = leniency_in(signed, weights / 2, by_task, by_grader)
        freedom = by_task.count - 2
        reaches = [_widened(one, leniency, freedom, confidence) for one in _reaches(ours, theirs)]
        allows_for_graders = leniency is not None
    low, high = max(gap - reaches[0], -1.0), min(gap + reaches[1], 1.0)
    return Interval(gap, low, high, *counts, None, allows_for_graders)


def _shared_work(by_grader: Clusters, weights: Floats, first: Mask) -> float:
    """1 if each grader did the same share of both groups, and 0 if none worked on both."""
    shares = (by_grader.sums(weights * rows) for rows in (first, ~first))
    return float(np.minimum(*shares).sum())


def _reaches(ours: Interval, theirs: Interval) -> list[float]:
    """How far the gap's interval goes down, and up."""
    (low, rate, high), (other_low, other, other_high) = (
        np.array([one.low, one.value, one.high], np.float64) for one in (ours, theirs)
    )
    return [hypot(rate - low, other_high - other), hypot(high - rate, other - other_low)]


def _widened(reach: float, leniency: Leniency | None, freedom: float, confidence: float) -> float:
    if leniency is None:
        return reach
    variance, freedom = leniency.added_to((reach / t_quantile(freedom, confidence)) ** 2, freedom)
    return float(t_quantile(freedom, confidence) * variance**0.5)
