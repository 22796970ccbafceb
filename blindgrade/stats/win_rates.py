"""A win rate with a Korn–Graubard interval, in which the task is the unit."""

from dataclasses import dataclass

from blindgrade.stats.clusters import Labels, Numbers
from blindgrade.stats.intervals import NO_GRADES, NO_VARIANCE, ONE_TASK, Interval
from blindgrade.stats.leniency import SMALLEST_POOL
from blindgrade.stats.means import share

# Released programs find the two constants here.
__all__ = ["NO_VARIANCE", "SMALLEST_POOL", "Estimate", "win_rate"]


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

    @classmethod
    def of(cls, won: Interval) -> "Estimate":
        return cls(won.value, won.low, won.high, won.tasks, won.count, won.allows_for_graders)

    @property
    def reason(self) -> str | None:
        """Why the rate or its bounds are missing, in a sentence."""
        if self.rate is None:
            return NO_GRADES
        return ONE_TASK if self.low is None else None


def win_rate(
    scores: Numbers,
    *,
    tasks: Labels,
    samples: Labels | None = None,
    graders: Labels | None = None,
    confidence: float = 0.95,
) -> Estimate:
    """Average the grades of each sample, the samples of each task, and then the tasks.

    The sequences have one entry per grade, and a score runs from 0 (lost) to 1 (won). A sample's id
    need only be unique within its task. Given `graders` who share the work, the interval also
    allows for their being a few of many who might have graded.
    """
    won = share(scores, tasks=tasks, samples=samples, graders=graders, confidence=confidence)
    return Estimate.of(won)
