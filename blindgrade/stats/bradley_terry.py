"""The Bradley–Terry likelihood, on a table of how often each system beat each other one."""

import numpy as np
import scipy  # which loads its slow parts on first use
from scipy.special import expit, log_expit

from blindgrade.stats.clusters import Floats, Mask

# Logits. A system this far from the baseline is as good as infinitely far.
_FAR = 60.0
_TRACE_OF_A_TIE = 1e-7


def fit(wins: Floats, *, free: Mask, start: Floats | None = None) -> Floats:
    """The most likely strengths in logits, by Newton's method. Those not free stay as they start.

    `wins[i, j]` is how often i beat j. There must be a finite answer: see `ratings`.
    """
    strengths = np.zeros(len(wins)) if start is None else start.copy()
    games, best = wins + wins.T, _log_likelihood(wins, strengths)
    for _ in range(200 if free.any() else 0):
        expected = chances(strengths)
        slope = (wins * expected.T - wins.T * expected).sum(axis=1)[free]
        curvature = laplacian(games * expected * expected.T)[np.ix_(free, free)]
        step = np.zeros_like(strengths)
        step[free] = np.linalg.solve(curvature + 1e-12 * np.eye(len(slope)), slope)
        step /= max(np.abs(step).max() / 4, 1)
        while (reached := _log_likelihood(wins, strengths + step)) < best - 1e-12 * abs(best):
            step /= 2
        strengths, best = strengths + step, reached
        if np.abs(step).max() < 1e-7:
            break
    return strengths


def chances(strengths: Floats) -> Floats:
    """How likely each system is to beat each other one."""
    return np.asarray(expit(strengths[:, None] - strengths))


def laplacian(between: Floats) -> Floats:
    """From an amount for each two systems to the matrix of it over their strengths."""
    return np.asarray(np.diag(between.sum(axis=1)) - between)


def least_strength(wins: Floats, system: int, *, baseline: int, tail: float) -> float:
    """For a system whose likelihood rises without end: where it has fallen to `tail` of its best.

    The other strengths are refitted at each step. For a clean sweep of the baseline alone this is
    the exact Clopper–Pearson bound.
    """
    # The trace keeps every other strength finite, and moves the likelihood by next to nothing.
    wins = wins + _TRACE_OF_A_TIE * (wins + wins.T)
    free = np.arange(len(wins)) != baseline
    strengths = fit(wins, free=free)
    floor, top = _log_likelihood(wins, strengths) + np.log(tail), strengths[system]
    free[system] = False

    def above_floor(strength: float) -> float:
        strengths[system] = strength
        strengths[:] = fit(wins, free=free, start=strengths)
        return float(_log_likelihood(wins, strengths) - floor)

    for bottom in (-2.0, -8.0, -_FAR):
        if above_floor(bottom) < 0:
            return float(scipy.optimize.brentq(above_floor, bottom, top, xtol=1e-6))
    return -np.inf


def _log_likelihood(wins: Floats, strengths: Floats) -> float:
    return float(np.sum(wins * log_expit(strengths[:, None] - strengths)))
