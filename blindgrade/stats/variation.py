"""Where the variance of grades comes from: tasks, samples, graders or the single grade."""

import math
from dataclasses import astuple, dataclass
from typing import NamedTuple

import numpy as np

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Clusters, Floats, Labels, Numbers
from blindgrade.stats.inputs import read_scores

FEWEST_TASKS = 10
# Pairs of grades. With fewer, a share is better assumed than measured.
_FEWEST_PAIRS = 20


@dataclass(frozen=True)
class VarianceShares:
    """Parts of the variance of one grade, which add up to 1."""

    task: float
    sample: float
    grader: float
    """Leniency: the part that stays with a grader from task to task."""
    noise: float

    def __post_init__(self) -> None:
        parts = astuple(self)
        if min(parts) < 0 or not math.isclose(sum(parts), 1, abs_tol=1e-6):
            raise Refusal(f"Shares of variance must be 0 or more and add up to 1, not {parts}.")


GDPVAL_SHARES = VarianceShares(task=0.45, sample=0.15, grader=0.04, noise=0.36)
"""For a study like GDPval. They are assumptions: its single grades are not public."""


@dataclass(frozen=True)
class MeasuredShares:
    shares: VarianceShares | None
    assumed: tuple[str, ...] = ()
    """The fields that these grades cannot show, and that follow `GDPVAL_SHARES`."""
    reason: str | None = None


class _Pairs(NamedTuple):
    """Pairs of grades: how many, and the sum of half their squared differences."""

    number: float
    spread: float

    def less(self, *others: "_Pairs") -> "_Pairs":
        return _Pairs(*(float(own - sum(rest)) for own, *rest in zip(self, *others, strict=True)))

    @property
    def variance(self) -> float | None:
        return self.spread / self.number if self.number >= _FEWEST_PAIRS else None


def variance_shares(
    scores: Numbers, *, tasks: Labels, samples: Labels | None = None, graders: Labels
) -> MeasuredShares:
    """Estimate the shares from one system's grades, given as for `win_rate`, for use in `plan`.

    Two grades differ by the parts that they do not share, so each kind of pair shows another sum
    of parts. It needs 10 tasks, and is rough below about 40.
    """
    values = read_scores(scores, 0.95, tasks=tasks, samples=samples, graders=graders)
    by_task, by_grader = Clusters(tasks), Clusters(graders)
    if by_task.count < FEWEST_TASKS:
        return MeasuredShares(None, reason=f"It takes {FEWEST_TASKS} graded tasks to measure this.")
    if np.ptp(values) == 0:
        return MeasuredShares(None, reason="Every grade is the same so far.")
    by_sample = by_task if samples is None else by_task.split_by(Clusters(samples))
    everything = _pairs(values, Clusters(np.zeros(len(values), np.intp)))
    task, sample, grader = (_pairs(values, by) for by in (by_task, by_sample, by_grader))
    task_and_grader = _pairs(values, by_task.split_by(by_grader))
    sample_and_grader = _pairs(values, by_sample.split_by(by_grader))

    across_tasks, one_grader = everything.less(task), grader.less(task_and_grader)
    total, within_grader = across_tasks.less(one_grader).variance, one_grader.variance
    prior, assumed = GDPVAL_SHARES, []
    if total and within_grader is not None:
        lean = max(1 - within_grader / total, 0)
    else:
        lean, assumed = prior.grader, ["grader"]
        total = total or across_tasks.spread / across_tasks.number / (1 - lean)

    def unshared(by_others: _Pairs, by_one: _Pairs) -> float | None:
        """The share by which such pairs differ, apart from their graders' leniency."""
        number = by_others.number + by_one.number
        spread = (by_others.spread + by_one.spread) / total - lean * by_others.number
        return _Pairs(number, min(max(spread, 0), (1 - lean) * number)).variance

    two_graders = sample.less(sample_and_grader)
    one_grader_two_samples = task_and_grader.less(sample_and_grader)
    noise = unshared(two_graders, _Pairs(0, 0))
    within_task = unshared(task.less(sample, one_grader_two_samples), one_grader_two_samples)
    if within_task is None:
        assumed += ["task", "sample"]
        if noise is None:
            assumed.append("noise")
            noise = (1 - lean) * prior.noise / (1 - prior.grader)
        within_task = noise + (1 - lean - noise) * prior.sample / (prior.task + prior.sample)
    elif noise is None:
        assumed += ["sample", "noise"]
        noise = within_task * prior.noise / (prior.noise + prior.sample)
    within_task = max(within_task, noise)
    shares = VarianceShares(max(1 - lean - within_task, 0), within_task - noise, lean, noise)
    return MeasuredShares(shares, tuple(assumed))


def _pairs(values: Floats, within: Clusters) -> _Pairs:
    sizes = within.sizes
    spread = np.sum(sizes * within.sums(values**2) - within.sums(values) ** 2) / 2
    return _Pairs(float(np.sum(sizes * (sizes - 1)) / 2), float(spread))
