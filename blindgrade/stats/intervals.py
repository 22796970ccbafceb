"""What the estimators' intervals share: their form, their bounds and the reasons for none."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from blindgrade.stats.clusters import Floats

# Rounding leaves about 1e-32 where the variance is zero; real grades never come near this.
NO_VARIANCE = 1e-24
NO_GRADES = "There are no grades yet."
ONE_TASK = "An interval needs at least two tasks."


@dataclass(frozen=True)
class Interval:
    """A figure and its bounds. Where any of the three is None, `reason` says why in a sentence."""

    value: float | None
    low: float | None = None
    high: float | None = None
    tasks: int = 0
    count: int = 0
    """The rows that it rests on."""
    reason: str | None = None
    allows_for_graders: bool = False
    """If not, the interval holds only for those who graded."""


def t_quantile(degrees_of_freedom: float, confidence: float) -> float:
    """How many standard errors a two-sided interval reaches."""
    return -float(stdtrit(degrees_of_freedom, (1 - confidence) / 2))


def korn_graubard(
    rate: float | Floats, trials: float | Floats, freedom: float | Floats, confidence: float
) -> tuple[Any, Any]:
    """Clopper–Pearson bounds, from fewer trials the less well their number is known."""
    tail = (1 - confidence) / 2
    trials = trials * (ndtri(tail) / stdtrit(freedom, tail)) ** 2
    won, lost = rate * trials, (1 - rate) * trials
    low = np.where(won > 0, betaincinv(won, lost + 1, tail), 0)
    high = np.where(lost > 0, 1 - betaincinv(lost, won + 1, tail), 1)
    return low, high
