"""Means and shares whose intervals take the task as the unit."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Clusters, Floats, Labels, Numbers
from blindgrade.stats.inputs import check_confidence, check_lengths, read_finite, read_scores
from blindgrade.stats.intervals import (
    NO_GRADES,
    NO_VARIANCE,
    ONE_TASK,
    Interval,
    korn_graubard,
    t_quantile,
)
from blindgrade.stats.leniency import Leniency, leniency_in

Weigh = Literal["tasks", "rows"]


def mean(
    values: Numbers,
    *,
    tasks: Labels,
    samples: Labels | None = None,
    graders: Labels | None = None,
    weigh: Weigh = "tasks",
    confidence: float = 0.95,
) -> Interval:
    """The mean of numbers on any scale, such as rubric scores, with a task-clustered t interval.

    By default rows are averaged within a sample, samples within a task, and then the tasks. With
    `weigh="rows"` every row counts the same. Given `graders`, the interval allows for their
    leniency. It is not cut off at the ends of the scale; for yes-or-no answers use `share`.
    """
    numbers = read_finite(values, "values")
    check_confidence(confidence)
    check_lengths(numbers, tasks=tasks, samples=samples, graders=graders)
    rows = Rows.of(tasks, samples, graders, weigh)
    if not numbers.size:
        return Interval(None, reason=NO_GRADES)
    value, counts = rows.mean(numbers), (rows.by_task.count, len(numbers))
    if rows.by_task.count < 2:
        return Interval(value, None, None, *counts, ONE_TASK)
    # In units of the largest value, so that "no variance" means the same on every scale.
    scale = float(np.abs(numbers).max()) or 1
    variance = rows.by_task.variance(scores=numbers / scale, weights=rows.weights)
    freedom, leniency = rows.freedom, rows.leniency(numbers / scale)
    if leniency:
        variance, freedom = leniency.added_to(variance, freedom)
    if variance <= NO_VARIANCE:
        reason = "Every task has the same mean so far, so the spread is not known yet."
        return Interval(value, None, None, *counts, reason)
    reach = t_quantile(freedom, confidence) * scale * variance**0.5
    return Interval(value, value - reach, value + reach, *counts, None, leniency is not None)


def share(
    scores: Numbers,
    *,
    tasks: Labels,
    samples: Labels | None = None,
    graders: Labels | None = None,
    weigh: Weigh = "tasks",
    confidence: float = 0.95,
) -> Interval:
    """How often something holds, such as a reason for failure, with `win_rate`'s interval.

    A score is 1 or True where it holds and 0 or False where not. The other arguments are those of
    `mean`: with `weigh="rows"` the share is the plain count over the number of rows. The interval
    stays within 0 and 1, and keeps a width at either end.
    """
    values = read_scores(scores, confidence, tasks=tasks, samples=samples, graders=graders)
    return Rows.of(tasks, samples, graders, weigh).share(values, confidence)


@dataclass(frozen=True)
class Evidence:
    """How many independent trials some grades are worth, and how well that number is known."""

    trials: float
    freedom: float

    @classmethod
    def of(
        cls, rate: float, variance: float, *, tasks: float, most: float, leniency: Leniency | None
    ) -> "Evidence":
        per_trial = rate * (1 - rate)
        trials = per_trial / variance if variance > NO_VARIANCE else tasks
        trials, freedom = min(max(trials, tasks), most), max(tasks - 1, 1)
        if leniency is None or leniency.variance <= NO_VARIANCE or not per_trial:
            return cls(trials, freedom)
        total, freedom = leniency.added_to(per_trial / trials, freedom)
        return cls(min(max(per_trial / total, leniency.pool), trials), freedom)

    def bounds(self, rate: float, confidence: float) -> tuple[float, float]:
        low, high = korn_graubard(rate, self.trials, self.freedom, confidence)
        return float(low), float(high)


@dataclass(frozen=True)
class Rows:
    """What each row weighs in a mean, and whose it is. The weights add up to 1."""

    weights: Floats
    by_task: Clusters
    by_grader: Clusters | None = None

    @classmethod
    def of(
        cls, tasks: Labels, samples: Labels | None, graders: Labels | None, weigh: Weigh
    ) -> "Rows":
        if weigh not in ("tasks", "rows"):
            raise Refusal(f'`weigh` must be "tasks" or "rows", not {weigh!r}.')
        by_task = Clusters(tasks)
        weights = task_weights(by_task, samples) if weigh == "tasks" else np.ones(len(tasks))
        total = by_task.count if weigh == "tasks" else len(tasks)
        return cls(weights / total, by_task, None if graders is None else Clusters(graders))

    @property
    def effective_tasks(self) -> float:
        # Rounded, so that tasks of equal weight count as exactly their number.
        return round(self.by_task.effective_count(self.weights), 6)

    @property
    def freedom(self) -> float:
        return max(self.effective_tasks - 1, 1)

    def mean(self, values: Floats) -> float:
        # Dividing by the total keeps a clean sweep at exactly 1.
        return float(np.sum(self.weights * values) / np.sum(self.weights))

    def leniency(self, values: Floats) -> Leniency | None:
        return leniency_in(values, self.weights, self.by_task, self.by_grader)

    def share(self, scores: Floats, confidence: float, *, most: float | None = None) -> Interval:
        """The scores are worth `most` trials at best: by default, one each."""
        if not scores.size:
            return Interval(None, reason=NO_GRADES)
        rate, counts = self.mean(scores), (self.by_task.count, len(scores))
        if self.by_task.count < 2:
            return Interval(rate, None, None, *counts, ONE_TASK)
        leniency = self.leniency(scores)
        evidence = Evidence.of(
            rate,
            self.by_task.variance(scores=scores, weights=self.weights),
            tasks=self.effective_tasks,
            most=most or len(scores),
            leniency=leniency,
        )
        low, high = evidence.bounds(rate, confidence)
        return Interval(rate, low, high, *counts, None, leniency is not None)


def task_weights(by_task: Clusters, samples: Labels | None) -> Floats:
    """Weights that add up to 1 in each task, and to the same in each of its samples."""
    by_sample = by_task if samples is None else by_task.split_by(Clusters(samples))
    return by_task.shares(1 / by_sample.sizes[by_sample.of_grade])
