"""Grades grouped by what they have in common: a task, a sample or a grader."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Clusters:
    """The grades that share each id, numbered in order of first appearance."""

    def __init__(self, ids: Iterable[Hashable]) -> None:
        numbers: dict[Hashable, int] = {}
        self.of_grade = np.fromiter((numbers.setdefault(id_, len(numbers)) for id_ in ids), np.intp)
        self.count = len(numbers)

    def sums(self, values: Floats) -> Floats:
        """One total per cluster."""
        return np.bincount(self.of_grade, weights=values).astype(np.float64)

    def shares(self, weights: Floats) -> Floats:
        """The weights, scaled so that each cluster's add up to 1."""
        return weights / self.sums(weights)[self.of_grade]

    def variance(self, *, scores: Floats, weights: Floats) -> float:
        """The variance of the weighted mean if the clusters, two or more, are independent.

        The weights add up to 1. A cluster pulls the mean towards itself, so its residual is divided
        by the weight of the rest: the usual n/(n − 1) when all weigh the same.
        """
        residuals = self.sums(weights * (scores - weights @ scores))
        return float(np.sum(residuals**2 / (1 - self.sums(weights))))
