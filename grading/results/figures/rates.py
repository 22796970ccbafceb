"""Wins, and wins or ties, among some pairs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from blindgrade.stats import Estimate
from blindgrade.stats.clusters import Floats, Integers
from blindgrade.stats.means import Rows
from grading.results.grades import LOSS, TIE, WIN, Grade
from grading.results.loading.pairs import Pairs

_CONFIDENCE = 0.95
_NO_GRADES = Estimate(None, None, None, tasks=0, grades=0)


@dataclass(frozen=True)
class Rates:
    win: Estimate
    win_or_tie: Estimate

    @classmethod
    def of(cls, pairs: Pairs, *, with_graders: bool = True) -> "Rates":
        graders = pairs.grader_id if with_graders else None
        return cls.of_scores(pairs.score, pairs.task_id, pairs.sample, graders)

    @classmethod
    def of_scores(
        cls, scores: Floats, tasks: Integers, samples: Integers, graders: Integers | None
    ) -> "Rates":
        if not scores.size:
            return cls(_NO_GRADES, _NO_GRADES)
        # As `stats.win_rate`, with the rows weighed once for both. One task has no interval.
        rows = Rows.of(tasks, samples, graders if np.ptp(tasks) else None, "tasks")
        win, win_or_tie = (
            Estimate.of(rows.share(counted.astype(np.float64), _CONFIDENCE))
            for counted in (scores == 1, scores > 0)
        )
        return cls(win, win_or_tie)

    def at_most(self, other: "Rates") -> "Rates":
        """With no bound above the other's, for rates that cannot truly be higher."""
        return Rates(_at_most(self.win, other.win), _at_most(self.win_or_tie, other.win_or_tie))


def _at_most(ours: Estimate, theirs: Estimate) -> Estimate:
    if ours.low is None or ours.high is None or theirs.low is None or theirs.high is None:
        return ours
    return replace(ours, low=min(ours.low, theirs.low), high=min(ours.high, theirs.high))


@dataclass(frozen=True)
class Tally:
    wins: int
    ties: int
    losses: int

    @classmethod
    def of(cls, grades: Iterable[Grade]) -> "Tally":
        outcomes = [grade.outcome for grade in grades]
        return cls(*map(outcomes.count, (WIN, TIE, LOSS)))

    @classmethod
    def of_scores(cls, scores: Floats) -> "Tally":
        losses, ties, wins = np.bincount((2 * scores).astype(np.intp), minlength=3).tolist()
        return cls(wins, ties, losses)

    @property
    def grades(self) -> int:
        return self.wins + self.ties + self.losses
