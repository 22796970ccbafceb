"""Votes between numbered systems, and the sums over them that ratings need."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy  # which loads its slow parts on first use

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

    def table(self, values: Floats) -> Floats:
        """The values' totals by first and second system."""
        return totals(self.pairs, values, self.systems**2).reshape(self.systems, self.systems)

    @cached_property
    def games(self) -> Floats:
        """The number of votes by first and second system."""
        counts = np.bincount(self.pairs, minlength=self.systems**2)
        return counts.reshape(self.systems, self.systems).astype(np.float64)

    @cached_property
    def per_task(self) -> "Grid":
        return Grid(self, self.by_task)


class Grid:
    """Sums over votes, with a row for each cluster and a column for each system.

    They are sparse arrays where most cells would be empty, as with a task for every vote.
    """

    def __init__(self, votes: Votes, clusters: Clusters) -> None:
        self._shape = clusters.count, votes.systems
        self._size, self._votes = clusters.count * votes.systems, len(votes.scores)
        rows = clusters.of_grade * votes.systems
        self._first, self._second = rows + votes.first, rows + votes.second

    @cached_property
    def counts(self) -> Any:
        """How many votes the system was in."""
        return self._sums(self._first, None) + self._sums(self._second, None)

    def net(self, values: Floats) -> Any:
        """The values where the system came first, less those where it came second."""
        return self._sums(self._first, values) - self._sums(self._second, values)

    def scatter(self, residuals: Floats) -> Floats:
        """The middle of the sandwich: the sum of squares and products of clusters' residuals."""
        sums = self.net(residuals)
        return dense(sums.T @ sums)

    @cached_property
    def clusters_with(self) -> Integers:
        """For each system, the number of clusters that it is in."""
        return np.asarray((self.counts > 0).sum(axis=0))

    def _sums(self, cells: Integers, values: Floats | None) -> Any:
        if self._size <= 8 * self._votes + 10_000:
            return np.bincount(cells, weights=values, minlength=self._size).reshape(self._shape)
        entries = np.ones(len(cells)) if values is None else values
        return scipy.sparse.csr_array(
            (entries, np.divmod(cells, self._shape[1])), shape=self._shape
        )


def dense(table: Any) -> Floats:
    return np.asarray(table if isinstance(table, np.ndarray) else table.toarray(), dtype=np.float64)
