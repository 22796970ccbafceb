"""Scores on a short scale, counted by the item that they were given to."""

from dataclasses import dataclass

import numpy as np

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Clusters, Floats, Integers, Labels, Mask, totals

TIE = 0.5
MOST_LEVELS = 21


@dataclass(frozen=True)
class Verdicts:
    levels: Floats
    """The distinct scores, in order."""
    level: Integers
    """Each row's place among them."""
    by_item: Clusters
    by_voter: Clusters
    """One grader's votes on one item, which share the weight of one."""
    task_of_item: Integers

    @classmethod
    def of(
        cls,
        scores: Floats,
        tasks: Labels,
        items: Labels | None,
        graders: Labels | None,
        *,
        ties: bool = True,
    ) -> "Verdicts":
        """Without graders, every row is another's. Without ties, their rows are left out."""
        by_task = Clusters(tasks)
        by_item = by_task if items is None else by_task.split_by(Clusters(items))
        by_voter = (
            Clusters(np.arange(len(scores)))
            if graders is None
            else by_item.split_by(Clusters(graders))
        )
        if not ties:
            rows = scores != TIE
            scores = scores[rows]
            by_task, by_item, by_voter = (by.among(rows) for by in (by_task, by_item, by_voter))
        levels = np.unique(scores)
        if len(levels) > MOST_LEVELS:
            raise Refusal(
                f"Agreement needs a scale of at most {MOST_LEVELS} steps, and these scores have "
                f"{len(levels)}. Round them first."
            )
        level = np.searchsorted(levels, scores)
        return cls(levels, level, by_item, by_voter, by_item.parents(by_task))

    @property
    def weights(self) -> Floats:
        return 1 / self.by_voter.sizes[self.by_voter.of_grade]

    def counts(self, rows: Mask | None = None) -> Floats:
        """For each item, how many graders gave it each score."""
        return self._tally(self.by_item, self.weights if rows is None else self.weights * rows)

    def own_counts(self) -> Floats:
        """For each grader and item, the share of their votes that went to each score."""
        return self._tally(self.by_voter, self.weights)

    def own_pairs(self, items: Mask) -> Floats:
        """For each of these items, the table of pairs of a grader's votes with their own."""
        own, item = self.own_counts(), self.by_voter.parents(self.by_item)
        tables = np.empty((int(items.sum()), len(self.levels), len(self.levels)))
        for one, other in zip(*np.triu_indices(len(self.levels)), strict=True):
            pairs = totals(item, own[:, one] * own[:, other], self.by_item.count)
            tables[:, one, other] = tables[:, other, one] = pairs[items]
        return tables

    def _tally(self, clusters: Clusters, weights: Floats) -> Floats:
        shape = clusters.count, len(self.levels)
        places = clusters.of_grade * shape[1] + self.level
        return totals(places, weights, shape[0] * shape[1]).reshape(shape)
