"""Agreement beyond chance, from a table for each task of how often two scores were paired."""

from collections.abc import Callable
from functools import partial
from typing import Literal, get_args

import numpy as np

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Floats
from blindgrade.stats.intervals import ONE_TASK, Interval, t_quantile

Metric = Literal["nominal", "ordinal", "interval"]
_ROUNDING = 1e-9
_FEWEST_SCORES = 20  # with 10, the interval covered 87%


def check_metric(metric: Metric) -> None:
    if metric not in get_args(Metric):
        raise Refusal(f'`metric` must be "nominal", "ordinal" or "interval", not {metric!r}.')


def alpha(coincidences: Floats, levels: Floats, metric: Metric, confidence: float) -> Interval:
    """Krippendorff's alpha."""
    return jackknife(partial(_alphas, levels=levels, metric=metric), coincidences, confidence)


def kappa(tables: Floats) -> Floats:
    """Cohen's kappa of each table."""
    unequal = 1 - np.eye(tables.shape[1])
    by_chance = np.einsum("tj,jk,tk->t", tables.sum(axis=2), unequal, tables.sum(axis=1))
    observed = np.einsum("tjk,jk->t", tables, unequal) * tables.sum(axis=(1, 2))
    return _beyond_chance(observed, by_chance)


def jackknife(
    coefficient: Callable[[Floats], Floats], tables: Floats, confidence: float
) -> Interval:
    """The coefficient of all tasks, with an interval from leaving out each in turn."""
    tasks, total = len(tables), tables.sum(axis=0, keepdims=True)
    value = float(coefficient(total)[0])
    if np.isnan(value):
        reason = "Every score is the same, so agreement cannot be told from chance."
        return Interval(None, tasks=tasks, reason=reason)
    if tasks < 2:
        return Interval(value, tasks=tasks, reason=ONE_TASK)
    without_each = coefficient(total - tables)
    error = float(np.sqrt((tasks - 1) * without_each.var()))
    if total.sum() < _FEWEST_SCORES or not error > _ROUNDING or abs(value) > 1 - _ROUNDING:
        reason = "The scores are too few or too alike so far to give an interval."
        return Interval(value, tasks=tasks, reason=reason)
    pairs = tables.sum(axis=(1, 2))
    freedom = max(float(pairs.sum() ** 2 / np.sum(pairs**2)) - 1, 1)
    # On Fisher's z scale, so that the bounds stay between −1 and 1.
    reach = t_quantile(freedom, confidence) * error / (1 - value**2)
    low, high = np.tanh(np.arctanh(value) + np.array([-reach, reach]))
    return Interval(value, float(low), float(high), tasks)


def _alphas(tables: Floats, *, levels: Floats, metric: Metric) -> Floats:
    margins = tables.sum(axis=2)
    if metric == "ordinal":
        places = np.cumsum(margins, axis=1) - margins / 2
    else:
        places = np.broadcast_to(levels, margins.shape)
    gaps = places[:, :, None] - places[:, None, :]
    distances = (gaps != 0).astype(np.float64) if metric == "nominal" else gaps**2
    observed = np.einsum("tjk,tjk->t", tables, distances) * (margins.sum(axis=1) - 1)
    return _beyond_chance(observed, np.einsum("tj,tjk,tk->t", margins, distances, margins))


def _beyond_chance(observed: Floats, by_chance: Floats) -> Floats:
    """From two amounts of disagreement. It is NaN where none could be expected."""
    return np.asarray(1 - observed / np.where(by_chance > _ROUNDING, by_chance, np.nan))
