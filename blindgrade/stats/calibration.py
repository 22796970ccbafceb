"""A small model of the experts' verdict, from what automated judges said of the same item.

A win and a loss have the log-odds s and −s, where s is a weighted sum of the signals. A tie has a
constant, plus a weighted sum of the signals' sizes. So it matters not which side is named first.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Clusters, Floats, Labels, Mask, Numbers
from blindgrade.stats.inputs import check_lengths, read_finite, read_scores

FOLDS = 10
FEWEST_TASKS, FEWEST_ITEMS = 20, 40
# A standard normal prior on each weight. It is not tuned, so held-out tasks have no part in it.
_PENALTY = 1.0
_MOST_STEPS = 100
REFITTED = 0.995
"""The confidence to ask for, to get a 95% interval for how often held-out verdicts are right. It
doubles the variance: each fold is predicted from the others, so with a weak judge their errors
go together."""


@dataclass(frozen=True)
class Calibration:
    """The arrays have a row for each item, with the chances of a loss, a tie and a win."""

    chances: Floats | None
    """Each is from a model that saw no expert's verdict on the item's task."""
    usual: Floats | None
    """The experts' shares of each verdict, on those same other tasks. Compare chances with these,
    and not verdicts: their likeliest is right less often than a fixed guess."""
    tasks: int
    items: int
    """Those that experts graded."""
    weights: dict[str, float] = field(default_factory=dict)
    """What one unit of each signal adds to the log-odds of a win against a loss, fitted on all."""
    reason: str | None = None


def calibrate(
    signals: Mapping[str, Numbers],
    *,
    losses: Numbers,
    ties: Numbers,
    wins: Numbers,
    tasks: Labels,
) -> Calibration:
    """Predict an expert's verdict on each item, by cross-validation over tasks.

    A row is an item. A signal is positive where it favours a win, negative where it favours a
    loss, and 0 where it says nothing. `losses`, `ties` and `wins` are the shares of the experts'
    verdicts, and all 0 where none graded. Tasks are dealt to folds in the order of their labels.
    """
    lost = read_scores(losses, 0.95, ties=ties, wins=wins, tasks=tasks)
    shares = np.column_stack([lost, read_scores(ties, 0.95), read_scores(wins, 0.95)])
    graded: Mask = np.asarray(shares.any(axis=1))
    if not np.allclose(shares[graded].sum(axis=1), 1):
        raise Refusal("`losses`, `ties` and `wins` must add up to 1 or to 0 in every row.")
    if not signals:
        raise Refusal("`signals` must hold at least one column.")
    check_lengths(lost, **signals)
    columns = np.column_stack([read_finite(one, name) for name, one in signals.items()])
    by_task = Clusters(tasks)
    is_known = by_task.sums(graded) > 0
    counts = int(is_known.sum()), int(graded.sum())
    if counts[0] < FEWEST_TASKS or counts[1] < FEWEST_ITEMS:
        reason = (
            f"A fit needs at least {FEWEST_ITEMS} comparisons on {FEWEST_TASKS} tasks, each graded "
            f"by a judge and an expert. So far there are {counts[1]} on {counts[0]}."
        )
        return Calibration(None, None, *counts, reason=reason)

    # Tasks that no expert graded are in a fold of their own, whose model learns from all the rest.
    folds = np.where(is_known, np.cumsum(is_known) % FOLDS, FOLDS)[by_task.of_grade]
    chances, usual = np.empty_like(shares), np.empty_like(shares)
    for fold in range(FOLDS + 1):
        held_out = folds == fold
        seen = graded & ~held_out
        scale = _scale(columns, seen)
        weights = _fit(_Terms(columns[seen] / scale), shares[seen])
        chances[held_out] = np.exp(_Terms(columns[held_out] / scale).log_chances(weights)).T
        usual[held_out] = shares[seen].mean(axis=0)
    leans = 2 * weights[: len(scale)] / scale
    return Calibration(chances, usual, *counts, dict(zip(signals, leans.tolist(), strict=True)))


def likeliest(chances: Floats) -> Floats:
    """A 1 in the column of each row's likeliest verdict. An even chance of either side is a tie."""
    is_even = np.isclose(chances[:, 0], chances[:, 2])
    return np.asarray(np.eye(3)[np.where(is_even, 1, chances.argmax(axis=1))])


def _scale(columns: Floats, seen: Mask) -> Floats:
    """So that the prior means the same for a verdict and for a small difference in points."""
    sizes = np.sqrt(np.mean(columns[seen] ** 2, axis=0))
    return np.where(sizes > 0, sizes, 1)


class _Terms:
    """What the weights are multiplied by, with a column for each item."""

    def __init__(self, signals: Floats) -> None:
        self.count = signals.shape[1]
        self.all = np.vstack([signals.T, np.abs(signals.T), np.ones(len(signals))]).copy()
        self.of_lead, self.of_tie = self.all[: self.count], self.all[self.count :]

    def log_chances(self, weights: Floats) -> Floats:
        """A row for each of the three verdicts."""
        lead, tie = weights[: self.count] @ self.of_lead, weights[self.count :] @ self.of_tie
        odds = np.stack([-lead, tie, lead]) - np.maximum(np.abs(lead), tie)
        return np.asarray(odds - np.log(np.exp(odds).sum(axis=0)))

    def slope(self, errors: Floats) -> Floats:
        return np.concatenate([self.of_lead @ (errors[2] - errors[0]), self.of_tie @ errors[1]])

    def curve(self, chances: Floats) -> Floats:
        lead, tie = chances[2] - chances[0], chances[1]
        across = (self.of_lead * (-lead * tie)) @ self.of_tie.T
        return np.block(
            [
                [(self.of_lead * (1 - tie - lead**2)) @ self.of_lead.T, across],
                [across.T, (self.of_tie * (tie * (1 - tie))) @ self.of_tie.T],
            ]
        )


def _fit(terms: _Terms, shares: Floats) -> Floats:
    """Newton's method. The loss is strictly convex, so there is one answer."""
    size, shares = len(terms.all), shares.T.copy()

    def at(weights: Floats) -> tuple[float, Floats]:
        logs = terms.log_chances(weights)
        return float(_PENALTY * weights @ weights / 2 - np.sum(shares * logs)), logs

    weights = np.zeros(size)
    loss, logs = at(weights)
    for _ in range(_MOST_STEPS):
        chances = np.exp(logs)
        slope = terms.slope(chances - shares) + _PENALTY * weights
        step = np.linalg.solve(terms.curve(chances) + _PENALTY * np.eye(size), slope)
        # Close to the answer the loss changes by less than its rounding, and a whole step is safe.
        if slope @ step < 1e-6:
            return np.asarray(weights - step)
        while (after := at(weights - step))[0] > loss:
            step /= 2
        weights, (loss, logs) = weights - step, after
    return weights
