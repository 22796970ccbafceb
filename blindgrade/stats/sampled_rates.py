"""The experts' win rate on all tasks, from their grades of a random sample and a judge's of all."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Floats, Labels, Numbers
from blindgrade.stats.corrections import CorrectedRate, corrected_rate
from blindgrade.stats.inputs import read_scores
from blindgrade.stats.leniency import Leniency
from blindgrade.stats.means import Evidence, Rows

MOST_UNGRADED = 0.1
"""Of the sample. Each such task widens the interval, and beyond this it says little."""
# A few tasks can show no disagreement by luck. So this much is added to their squared errors.
_UNSEEN_ERROR = 0.5


@dataclass(frozen=True)
class SampledRate(CorrectedRate):
    ungraded_tasks: int = 0
    """In the sample, with no expert's grade."""
    allows_for_graders: bool = False


def sampled_rate(
    scores: Numbers,
    *,
    tasks: Labels,
    samples: Labels | None = None,
    graders: Labels | None = None,
    automated: Mapping[Hashable, float],
    drawn: Collection[Hashable],
    confidence: float = 0.95,
) -> SampledRate:
    """`corrected_rate`'s estimate, with an interval that holds in a small study.

    The columns are the experts' grades, as for `win_rate`. `automated` has the judge's mean score
    for every task, and `drawn` the tasks that were drawn at random. Grades of others are not used.

    The interval is Korn and Graubard's, and allows for the graders' leniency. A drawn task with no
    grade counts as lost for its lower bound and as won for its upper one.
    """
    values = read_scores(scores, confidence, tasks=tasks, samples=samples, graders=graders)
    place_of = {task: place for place, task in enumerate(automated)}
    if unknown := [task for task in drawn if task not in place_of]:
        raise Refusal(f"`automated` needs a score for every task, and has none for {unknown[0]!r}.")
    guessed = read_scores(list(automated.values()), confidence)
    is_drawn = np.isin(np.arange(len(guessed)), [place_of[task] for task in drawn])
    place = np.array([place_of.get(task, -1) for task in tasks], np.intp)
    used = np.flatnonzero(np.append(is_drawn, False)[place])
    values, place = values[used], place[used]
    truth = np.full(len(guessed), np.nan)
    if not used.size:
        return SampledRate(
            **vars(corrected_rate(guessed, experts=truth)), ungraded_tasks=len(drawn)
        )

    rows = Rows.of(place, _among(samples, used.tolist()), _among(graders, used.tolist()), "tasks")
    truth[np.unique(place)] = rows.by_task.sums(values * rows.weights) * rows.by_task.count
    truth, ungraded = truth.clip(0, 1), is_drawn & np.isnan(truth)
    found = SampledRate(
        **vars(corrected_rate(guessed[~ungraded], experts=truth[~ungraded])),
        ungraded_tasks=int(ungraded.sum()),
    )
    if found.rate is None or found.weight is None:
        return found
    if found.ungraded_tasks > MOST_UNGRADED * is_drawn.sum():
        reason = f"More than {MOST_UNGRADED:.0%} of the drawn tasks have no expert's grade."
        return replace(found, rate=None, low=None, high=None, weight=None, reason=reason)
    leniency = rows.leniency(values - found.weight * guessed[place])
    low, high = (
        _bounds(guessed, np.where(ungraded, worst, truth), leniency, len(used), confidence)[worst]
        for worst in (0, 1)
    )
    return replace(
        found,
        low=min(low, found.rate),
        high=max(high, found.rate),
        reason=None,
        allows_for_graders=leniency is not None,
    )


def _among(labels: Labels | None, rows: list[int]) -> Labels | None:
    return None if labels is None else list(map(list(labels).__getitem__, rows))


def _bounds(
    guessed: Floats, truth: Floats, leniency: Leniency | None, grades: int, confidence: float
) -> tuple[float, float]:
    found = corrected_rate(guessed, experts=truth)
    rate, weight, checked = found.rate or 0, found.weight or 0, ~np.isnan(truth)
    errors, rest = truth[checked] - weight * guessed[checked], guessed[~checked]
    # One degree of freedom goes to the mean, and one to the weight.
    spread = (errors.var() * len(errors) + _UNSEEN_ERROR * weight) / (len(errors) - 2)
    variance = float(spread / len(errors) + weight**2 * rest.var(ddof=1) / len(rest))
    evidence = Evidence.of(
        rate, variance, tasks=len(errors), most=grades + len(rest), leniency=leniency
    )
    return evidence.bounds(rate, confidence)
