"""Votes between numbered systems, and the sums over them that ratings need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from blindgrade.stats.clusters import Clusters, Floats, Integers, Mask, totals


@dataclass(frozen=True)
class Votes:
    scores: Floats
    """Of the first system."""
    first: Integers
    second: Integers
    systems: int
    by_task: Clusters
    by_grader: Clusters | None

    @cached_property
    def pairs(self) -> Integers:
        """Each vote's place in a flattened table of first by second system."""
        return self.first * self.systems + self.second

    def among(self, systems: Mask) -> "Votes":
        """The votes between these systems, which are numbered afresh."""
        if systems.all():
            return self
        rows, numbers = systems[self.first] & systems[self.second], np.cumsum(systems) - 1
        return Votes(
            self.scores[rows],
            numbers[self.first[rows]],
            numbers[self.second[rows]],
            int(systems.sum()),
            self.by_task.among(rows),
            self.by_grader and self.by_grader.among(rows),
        )

    def table(self, values: Floats | None = None) -> Floats:
        """The values' totals, or the number of votes, by first and second system."""
        sums = np.bincount(self.pairs, weights=values, minlength=self.systems**2)
        return sums.reshape(self.systems, self.systems).astype(np.float64)

    def by_system(self, clusters: Clusters, values: Floats, *, sign: int) -> sparse.csr_array:
        """A row per cluster of each system's total. The second system gets the value × `sign`."""
        shape = clusters.count, self.systems
        if shape[0] * shape[1] > 4 * len(values):
            places = np.tile(clusters.of_grade, 2), np.concatenate([self.first, self.second])
            return sparse.csr_array((np.concatenate([values, sign * values]), places), shape=shape)
        rows = clusters.of_grade * self.systems
        first, second = (
            totals(rows + side, values, shape[0] * shape[1]) for side in (self.first, self.second)
        )
        return sparse.csr_array((first + sign * second).reshape(shape))

    def counts(self, clusters: Clusters) -> sparse.csr_array:
        """A row per cluster of how many votes each system was in."""
        return self.by_system(clusters, np.ones(len(self.scores)), sign=1)

    def scatter(self, clusters: Clusters, residuals: Floats) -> Floats:
        """The middle of the sandwich: the sum of squares and products of clusters' residuals."""
        sums = self.by_system(clusters, residuals, sign=-1)
        return np.asarray((sums.T @ sums).toarray())
