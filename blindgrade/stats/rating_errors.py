"""The variance of Bradley–Terry strengths, by the cluster sandwich."""

from dataclasses import dataclass

import numpy as np

from blindgrade.stats import bradley_terry
from blindgrade.stats.clusters import Floats
from blindgrade.stats.intervals import NO_VARIANCE
from blindgrade.stats.leniency import SMALLEST_POOL, Leniency, leniency_from
from blindgrade.stats.votes import Grid, Votes, dense


@dataclass(frozen=True)
class Error:
    """Variances of one system's gap to the baseline, in squared logits."""

    between_tasks: float
    variance: float
    freedom: float
    allows_for_graders: bool


def errors_of(votes: Votes, strengths: Floats, *, anchor: int) -> list[Error | None]:
    """One for each system, or None where it or the baseline has only one task."""
    if votes.systems < 2:
        return [None]
    free = np.ix_(*[np.arange(votes.systems) != anchor] * 2)
    expected, games = bradley_terry.chances(strengths), votes.games
    information = bradley_terry.laplacian((games + games.T) * expected * expected.T)
    bread = np.zeros_like(information)
    bread[free] = np.linalg.inv(information[free])
    residuals = votes.scores - expected.ravel()[votes.pairs]

    by_task = _sandwich(bread, votes.per_task.scatter(residuals))
    counts, tasks = votes.per_task.counts, votes.per_task.clusters_with
    effective = counts.sum(axis=0) ** 2 / (counts * counts).sum(axis=0)
    leniencies = _leniencies(votes, residuals, bread, anchor)

    errors: list[Error | None] = []
    for one in range(votes.systems):
        count = int(min(tasks[one], tasks[anchor]))
        if one == anchor or count < 2:
            errors.append(None)
            continue
        between = float(by_task[one]) * count / (count - 1) if by_task[one] > NO_VARIANCE else 0.0
        # As with a win rate, the votes are never worth more than as many independent trials.
        variance = max(between, float(bread[one, one]))
        freedom = max(float(min(effective[one], effective[anchor])) - 1, 1)
        if leniency := leniencies[one]:
            variance, freedom = leniency.added_to(variance, freedom)
        errors.append(Error(between, variance, freedom, leniency is not None))
    return errors


def _sandwich(bread: Floats, scatter: Floats) -> Floats:
    return np.asarray(np.sum(bread @ scatter * bread, axis=1))


def _leniencies(
    votes: Votes, residuals: Floats, bread: Floats, anchor: int
) -> list[Leniency | None]:
    if votes.by_grader is None:
        return [None] * votes.systems
    by_both = votes.by_task.split_by(votes.by_grader)
    within_tasks = _sandwich(bread, Grid(votes, by_both).scatter(residuals))
    per_grader = Grid(votes, votes.by_grader)
    pulls, counts = per_grader.net(residuals) @ bread, dense(per_grader.counts)
    workloads = counts / counts.sum(axis=0)
    pools = 1 / np.sum(workloads**2, axis=0)

    leniencies: list[Leniency | None] = []
    for one in range(votes.systems):
        # A gap has two ends, and is known no better than the one that fewer graders saw.
        end = one if pools[one] < pools[anchor] else anchor
        if pools[end] < SMALLEST_POOL:
            leniencies.append(None)
            continue
        by_grader = np.sum(pulls[:, one] ** 2 / (1 - workloads[:, end]))
        leniencies.append(
            leniency_from(float(by_grader), float(within_tasks[one]), workloads[:, end])
        )
    return leniencies
