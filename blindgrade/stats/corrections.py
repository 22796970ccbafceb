"""An automated grader's rate, corrected by experts' grades of some tasks (PPI++)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Numbers
from blindgrade.stats.inputs import read_numbers, read_scores
from blindgrade.stats.intervals import NO_VARIANCE

# The interval is a normal one, which covers too seldom with fewer expert-graded tasks.
FEWEST_CHECKED = 40


@dataclass(frozen=True)
class CorrectedRate:
    """An estimate of the rate that experts would give on all of the tasks."""

    rate: float | None
    low: float | None
    high: float | None
    weight: float | None
    """How far the automated grader is relied on, from 0 to 1."""
    checked_tasks: int
    other_tasks: int
    reason: str | None = None


def corrected_rate(
    automated: Numbers,
    *,
    experts: Numbers,
    weight: float | None = None,
    fewest_checked: int = FEWEST_CHECKED,
    confidence: float = 0.95,
) -> CorrectedRate:
    """Correct an automated grader's rate by how it differs from experts where both graded.

    A row is one task, with its mean score from each. `experts` is None or NaN where they did not
    grade, and the tasks that they did grade must be a random draw. By default `weight` is the one
    that gives the narrowest interval. The interval holds for these experts only.
    """
    guessed = read_scores(automated, confidence, experts=experts)
    truth = read_numbers(experts, "experts")
    checked = ~np.isnan(truth)
    truth = read_scores(truth[checked], confidence)
    if weight is not None and not 0 <= weight <= 1:
        raise Refusal(f"`weight` must be from 0 to 1, not {weight}.")
    beside, rest = guessed[checked], guessed[~checked]
    counts, needed = (len(beside), len(rest)), max(fewest_checked, 2)
    if len(beside) < needed:
        reason = f"A correction needs experts' grades of at least {needed} of the tasks."
        return CorrectedRate(None, None, None, None, *counts, reason)
    if len(rest) < 2:
        reason = "Experts graded nearly every task, so use their own rate."
        return CorrectedRate(None, None, None, None, *counts, reason)

    if weight is None:
        spread = (1 + len(beside) / len(rest)) * guessed.var(ddof=1)
        together = np.mean((truth - truth.mean()) * (beside - beside.mean()))
        weight = float(np.clip(together / spread, 0, 1)) if spread > NO_VARIANCE else 0.0
    errors = truth - weight * beside
    rate = float(weight * rest.mean() + errors.mean())
    variance = weight**2 * rest.var() / len(rest) + errors.var() / len(errors)
    reach = float(ndtri((1 + confidence) / 2) * np.sqrt(variance))
    rate, low, high = np.clip([rate, rate - reach, rate + reach], 0, 1).tolist()
    if variance <= NO_VARIANCE or low == high:
        reason = "The tasks are too alike so far to give an interval."
        return CorrectedRate(rate, None, None, weight, *counts, reason)
    return CorrectedRate(rate, low, high, weight, *counts)
