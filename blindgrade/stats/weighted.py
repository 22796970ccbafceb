"""A win rate in which tasks weigh differently, as by what the work is paid."""

from dataclasses import dataclass, replace

import numpy as np

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Labels, Numbers
from blindgrade.stats.inputs import check_lengths, read_finite, read_scores
from blindgrade.stats.intervals import NO_GRADES, Interval
from blindgrade.stats.means import Rows

FEWEST_TASKS = 2
"""Counted by their weight. With fewer, the rest cannot show how tasks differ."""
TOO_UNEQUAL = "An interval needs at least two tasks’ worth of weight."


@dataclass(frozen=True)
class WeightedRate:
    interval: Interval
    effective_tasks: float
    """Kish's: as many tasks of equal weight would be as informative."""
    largest_share: float | None
    """Of the weight, in one task."""


def weighted_win_rate(
    scores: Numbers,
    *,
    weights: Numbers,
    tasks: Labels,
    samples: Labels | None = None,
    graders: Labels | None = None,
    confidence: float = 0.95,
) -> WeightedRate:
    """As `win_rate`, but the last step is a weighted mean of the tasks.

    `weights` has one entry per grade: the weight of its task, above 0 and in any unit. They are
    taken as exact. With equal weights, and equally many grades for each sample and samples for
    each task, the rate and its bounds are `win_rate`'s.
    """
    values = read_scores(scores, confidence, tasks=tasks, samples=samples, graders=graders)
    given = read_finite(weights, "weights")
    check_lengths(values, weights=given)
    if not values.size:
        return WeightedRate(Interval(None, reason=NO_GRADES), 0, None)
    if given.min() <= 0:
        raise Refusal(f"A weight must be above 0, not {given.min():g}.")
    plain = Rows.of(tasks, samples, graders, "tasks")
    of_task = np.zeros(plain.by_task.count)
    of_task[plain.by_task.of_grade] = given
    if not np.array_equal(of_task[plain.by_task.of_grade], given):
        raise Refusal("All the grades of a task must have the same weight.")
    shares = plain.weights * (given / given.max())
    rows = replace(plain, weights=shares / shares.sum())
    if rows.effective_tasks < FEWEST_TASKS:
        found = Interval(rows.mean(values), None, None, len(of_task), len(values), TOO_UNEQUAL)
    else:
        # Unequal grades are worth fewer trials than their number, however alike the tasks look.
        found = rows.share(values, confidence, most=round(1 / float(np.sum(rows.weights**2)), 6))
    return WeightedRate(found, rows.effective_tasks, float(rows.by_task.sums(rows.weights).max()))
