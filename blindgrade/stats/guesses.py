"""The blinding test: can graders tell which deliverable a person made?"""

from dataclasses import dataclass

import numpy as np
import scipy  # which loads its slow parts on first use

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Labels, Numbers
from blindgrade.stats.inputs import read_finite, read_scores
from blindgrade.stats.intervals import NO_VARIANCE, ONE_TASK, Interval
from blindgrade.stats.means import Evidence, Rows

_SMALLEST_P = 1e-12


@dataclass(frozen=True)
class Blinding:
    correct: Interval
    """The share of guesses that were right."""
    chance: float | None = None
    """The share that blind guessing would get right."""
    p: float | None = None
    """Two-sided, against chance, and never given as less than 1e-12."""
    above_chance: bool = False
    below_chance: bool = False
    """Guesses that are wrong too often also show that the deliverables can be told apart."""
    reason: str | None = None


def blinding_test(
    correct: Numbers,
    *,
    candidates: Numbers,
    tasks: Labels,
    graders: Labels | None = None,
    confidence: float = 0.95,
) -> Blinding:
    """Test guesses of the human-made deliverable against chance, clustered by task.

    A row is one guess: leave out those who said that they could not tell. `correct` is true where
    it was right, and `candidates` is how many deliverables there were to choose from, so chance is
    1/candidates. Without `graders` the test is of whether these graders could tell; with them, of
    whether graders like them could. Passing it does not prove blindness: read the upper bound.
    """
    right = read_scores(correct, confidence, candidates=candidates, tasks=tasks, graders=graders)
    choices = read_finite(candidates, "candidates")
    unusable = choices[(choices < 2) | (choices % 1 != 0)]
    if unusable.size:
        raise Refusal(f"A guess needs 2 or more whole candidates, not {unusable[0]:g}.")
    if not right.size:
        reason = "Nobody has guessed yet."
        return Blinding(Interval(None, reason=reason), reason=reason)
    rows = Rows.of(tasks, None, graders, "rows")
    rate, chance = rows.mean(right), rows.mean(1 / choices)
    counts = rows.by_task.count, len(right)
    if rows.by_task.count < 2:
        return Blinding(Interval(rate, None, None, *counts, ONE_TASK), chance, reason=ONE_TASK)

    # Tasks with more candidates are harder by design, which is no part of the noise.
    excess = right - 1 / choices
    leniency = rows.leniency(excess)
    variance = rows.by_task.variance(scores=excess, weights=rows.weights)
    evidence = Evidence.of(
        rate,
        variance if rate * (1 - rate) > NO_VARIANCE else 0,
        tasks=rows.effective_tasks,
        most=len(right),
        leniency=leniency,
    )
    low, high = evidence.bounds(rate, confidence)
    return Blinding(
        correct=Interval(rate, low, high, *counts, None, leniency is not None),
        chance=chance,
        p=_p_value(evidence, rate, chance),
        above_chance=low > chance,
        below_chance=high < chance,
    )


def _p_value(evidence: Evidence, rate: float, chance: float) -> float:
    """The level at which the interval just reaches chance, so that the two never disagree."""

    def clearance(log_p: float) -> float:
        low, high = evidence.bounds(rate, 1 - np.exp(log_p))
        return max(low - chance, chance - high)

    least, most = np.log(_SMALLEST_P), np.log(0.999)
    if clearance(most) <= 0:
        return 1.0
    if clearance(least) > 0:
        return _SMALLEST_P
    return float(np.exp(scipy.optimize.brentq(clearance, least, most)))
