"""The variance that comes of graders' being a few of many who might have graded."""

from dataclasses import dataclass

import numpy as np

from blindgrade.stats.clusters import Clusters, Floats
from blindgrade.stats.intervals import NO_VARIANCE

# Graders, counted by their share of the work. Below this (one of two does four fifths), the others'
# few grades cannot show how graders differ, and would only stretch the interval from 0 to 1.
SMALLEST_POOL = 1.5


@dataclass(frozen=True)
class Leniency:
    variance: float
    pool: float
    """The graders, counted by their share of the work."""
    between_graders: float = 0
    """The variance with grades clustered by grader, of which the leniency is a part."""

    def added_to(self, variance: float, freedom: float) -> tuple[float, float]:
        """The total variance and its degrees of freedom, Satterthwaite's but never more.

        A few graders can look alike by chance, so all of the variance between them counts as
        poorly known, and not just the part that is added.
        """
        from_graders = max(self.variance, self.between_graders)
        if from_graders <= NO_VARIANCE:
            return variance, freedom
        total = variance + self.variance
        graders_freedom = max(self.pool - 1, 1)
        satterthwaite = total**2 / (variance**2 / freedom + from_graders**2 / graders_freedom)
        return total, min(max(satterthwaite, graders_freedom), freedom)


def leniency_in(
    scores: Floats, weights: Floats, by_task: Clusters, by_grader: Clusters | None
) -> Leniency | None:
    """What a grader's leaning the same way on different tasks adds to a weighted mean's variance.

    The weights add up to 1. It is None when there are too few graders to tell.
    """
    if by_grader is None or by_grader.effective_count(weights) < SMALLEST_POOL:
        return None
    return leniency_from(
        by_grader.variance(scores=scores, weights=weights),
        by_task.split_by(by_grader).variance(scores=scores, weights=weights),
        by_grader.sums(weights),
    )


def leniency_from(by_grader: float, by_both: float, workloads: Floats) -> Leniency:
    """From the variances clustered by grader and by task × grader, and graders' shares of work."""
    excess, overlap = by_grader - by_both, float(np.sum(workloads**2))
    if excess <= max(NO_VARIANCE, 1e-12 * by_both):  # rounding, where the two are the same
        excess = 0
    # A grader who does most of the work hides most of their own lean in the mean. `seen` is the
    # part of the variance that is expected to show: all of it when workloads are equal.
    seen = float(np.sum(workloads**2 * (1 - 2 * workloads + overlap) / (1 - workloads))) / overlap
    return Leniency(excess / seen, 1 / overlap, excess / seen + min(by_grader, by_both))
