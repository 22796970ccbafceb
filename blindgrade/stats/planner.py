"""The interval that a study of a given size can expect, and what more grades would buy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from blindgrade.errors import Refusal
from blindgrade.stats.inputs import check_confidence
from blindgrade.stats.intervals import ONE_TASK
from blindgrade.stats.leniency import SMALLEST_POOL, Leniency
from blindgrade.stats.means import Evidence
from blindgrade.stats.variation import GDPVAL_SHARES, VarianceShares

Way = Literal["tasks", "samples", "graders", "mix"]


@dataclass(frozen=True)
class Plan:
    """A study of one system, and the interval that `win_rate` would typically give it."""

    tasks: int
    samples: float
    graders_per_sample: float
    pool: int | None
    rate: float
    shares: VarianceShares
    confidence: float
    grades: int
    half_width: float | None
    """As a rate: 0.05 is ±5 points."""
    tasks_only_half_width: float | None
    """If these graders are taken as given."""
    reason: str | None = None
    standard_error: float | None = None


@dataclass(frozen=True)
class Purchase:
    """One way to spend more grades, and the study that it leads to."""

    way: Way
    """New tasks, more samples of each task, more graders of each sample, or all that fit."""
    grades: int
    """Those that it can use, which is fewer than were offered if it runs out of room."""
    after: Plan
    """Its samples and graders per sample are means."""
    narrower_by: float | None
    """How much the half-width falls. It is below 0 where the interval would widen."""


@dataclass(frozen=True)
class _Block:
    """Tasks that are graded alike. A count between whole numbers is a mix of the two."""

    tasks: int
    samples: float
    graders: float

    @property
    def grades(self) -> float:
        return self.tasks * self.samples * self.graders

    def deepened(self, grades: float, most_samples: float, most_graders: float) -> "_Block":
        """With these grades spent on a first grade of new samples, and then on further graders."""
        if not self.tasks:
            return self
        samples = min(self.samples + grades / self.tasks, max(most_samples, self.samples))
        graders = min((self.grades + grades) / (self.tasks * samples), most_graders)
        return _Block(self.tasks, samples, max(graders, 1))

    def variance(self, shares: VarianceShares, before: "_Block") -> float:
        """Of one task's mean. New samples start with one grader, however many the old ones have."""
        per_sample = _mean_inverse(self.graders)
        if self.samples > before.samples and self.graders < before.graders:
            old = before.samples / self.samples
            newer = max((self.graders - old * before.graders) / (1 - old), 1)
            per_sample = old * _mean_inverse(before.graders) + (1 - old) * _mean_inverse(newer)
        return shares.task + (shares.sample + shares.noise * per_sample) * _mean_inverse(
            self.samples
        )


def plan(
    *,
    tasks: int,
    samples: float = 1,
    graders_per_sample: float = 1,
    pool: int | None = None,
    rate: float = 0.5,
    shares: VarianceShares = GDPVAL_SHARES,
    confidence: float = 0.95,
) -> Plan:
    """The interval to expect around one system's win rate, or its rate of wins or ties.

    `samples` and `graders_per_sample` may be means, such as 1.2 when a fifth are graded twice.
    `pool` is how many graders share the work evenly; None is so many that their leniency averages
    out. `rate` is the rate that you expect, and 0.5 gives the widest interval. `shares` can come
    from `variance_shares`.
    """
    check_confidence(confidence)
    _check_count("tasks", tasks, least=0)
    _check_count("samples", samples, least=1, whole=False)
    _check_count("graders_per_sample", graders_per_sample, least=1, whole=False)
    if pool is not None:
        _check_count("pool", pool, least=1)
        if graders_per_sample > pool:
            raise Refusal(f"A pool of {pool} cannot give a sample {graders_per_sample:g} graders.")
    if not 0 <= rate <= 1:
        raise Refusal(f"`rate` must be from 0 to 1, not {rate}.")
    study = Plan(tasks, samples, graders_per_sample, pool, rate, shares, confidence, 0, None, None)
    block = _Block(tasks, samples, graders_per_sample)
    return _expected(study, [(block, block)], pool)


def more_grades(
    study: Plan,
    *,
    grades: int,
    most_tasks: int | None = None,
    most_samples: int | None = None,
    new_graders: int = 0,
) -> tuple[Purchase, ...]:
    """The ways to spend more grades on one system, the one with the most precise rate first.

    `most_tasks` and `most_samples` are how many tasks, and samples of a task, there can be in all;
    None is no limit. With `new_graders`, that many people join the pool and give these grades. For
    hours, divide by the hours that a grade takes and by the number of systems.
    """
    _check_count("grades", grades, least=0)
    _check_count("new_graders", new_graders, least=0)
    for name, most in ("most_tasks", most_tasks), ("most_samples", most_samples):
        if most is not None:
            _check_count(name, most, least=0)
    now = _Block(study.tasks, study.samples, study.graders_per_sample)
    samples = math.inf if most_samples is None else most_samples
    graders = math.inf if study.pool is None else study.pool + new_graders
    room = grades if most_tasks is None else max(most_tasks - study.tasks, 0)
    fresh = _Block(min(grades, room), 1, 1)

    def bought(way: Way, old: _Block, new: _Block) -> Purchase:
        blocks = [(old, now), (new, fresh)]
        after = _expected(study, blocks, _pool_after(study.pool, new_graders, old, now, new))
        used = after.grades - study.grades
        if study.pool and used:
            after = replace(after, pool=study.pool + new_graders)
        if study.half_width is None or after.half_width is None:
            return Purchase(way, used, after, None)
        return Purchase(way, used, after, study.half_width - after.half_width)

    none, left = _Block(0, 1, 1), grades - fresh.tasks
    more_samples = min(grades, now.tasks * max(samples - now.samples, 0)) if now.tasks else 0
    single = [
        bought("tasks", now, fresh),
        bought("samples", now.deepened(more_samples, samples, graders), none),
        bought("graders", now.deepened(grades, 0, graders), none),
    ]
    mixes = (
        bought(
            "mix",
            now.deepened(left * (1 - part / 20), samples, graders),
            fresh.deepened(left * part / 20, samples, graders),
        )
        for part in range(21)
    )
    # The mix comes last, so that a single way is preferred where it does as well.
    ways = [*single, min(mixes, key=_error)]
    return tuple(sorted((way for way in ways if way.grades), key=_error))


def _check_count(name: str, count: float, *, least: int, whole: bool = True) -> None:
    if not least <= count < math.inf or (whole and count % 1):
        kind = "a whole number" if whole else "a number"
        raise Refusal(f"`{name}` must be {kind} from {least}, not {count}.")


def _error(purchase: Purchase) -> float:
    # Not the half-width: with few graders, a more precise rate can have fewer degrees of freedom.
    return round(purchase.after.standard_error or 1, 9)


def _mean_inverse(count: float) -> float:
    fewer = math.floor(count)
    return (1 - (count - fewer)) / fewer + (count - fewer) / (fewer + 1)


def _pool_after(
    pool: int | None, joining: int, old: _Block, before: _Block, new: _Block
) -> float | None:
    """Graders counted by their weight in the rate, when those who join give the added grades."""
    added = old.grades - before.grades + new.grades
    if pool is None or not joining or not added:
        return pool
    kept = old.tasks * before.grades / old.grades / (old.tasks + new.tasks) if old.tasks else 0
    return 1 / (kept**2 / pool + (1 - kept) ** 2 / min(joining, added))


def _expected(study: Plan, blocks: Sequence[tuple[_Block, _Block]], pool: float | None) -> Plan:
    """Each block comes with what it was before any grades were added to it."""
    tasks = sum(block.tasks for block, _ in blocks)
    grades = sum(block.grades for block, _ in blocks)
    if tasks:
        samples = sum(block.tasks * block.samples for block, _ in blocks)
        study = replace(study, samples=samples / tasks, graders_per_sample=grades / samples)
    study = replace(study, tasks=tasks, grades=round(grades))
    if tasks < 2:
        return replace(study, half_width=None, tasks_only_half_width=None, reason=ONE_TASK)

    shares, per_trial = study.shares, study.rate * (1 - study.rate)
    by_task = 0.0
    for block, before in blocks:
        # Tasks also differ by who happened to grade them, unless everyone grades every task.
        unseen = max(1 / (block.samples * block.graders) - (1 / pool if pool else 0), 0)
        by_task += block.tasks * (block.variance(shares, before) + shares.grader * unseen)
    leniency = None
    if pool is not None and pool >= SMALLEST_POOL:
        leniency = _leniency(study, min(pool, grades))

    variance = per_trial * by_task / tasks**2

    def half_width(allowing_for: Leniency | None) -> float:
        evidence = Evidence.of(
            study.rate, variance, tasks=tasks, most=grades, leniency=allowing_for
        )
        low, high = evidence.bounds(study.rate, study.confidence)
        return (high - low) / 2

    alone = pool is not None and leniency is None
    return replace(
        study,
        half_width=half_width(leniency),
        tasks_only_half_width=half_width(None),
        standard_error=math.sqrt(variance + (leniency.variance if leniency else 0)),
        reason="With one grader, the interval holds for that grader only." if alone else None,
    )


def _leniency(study: Plan, pool: float) -> Leniency:
    """Graders also seem to differ by the tasks and samples that only some of them saw."""
    shares, per_trial = study.shares, study.rate * (1 - study.rate)
    samples, per_sample = study.tasks * study.samples, study.graders_per_sample

    def unshared(graders: float) -> float:
        return max(1 / graders - 1 / pool, 0) / (1 - 1 / pool)

    by_chance = (
        shares.task / study.tasks * unshared(study.samples * per_sample)
        + shares.sample / samples * unshared(per_sample)
        + shares.noise / study.grades
    )
    leaning = shares.grader / pool
    return Leniency(per_trial * leaning, pool, per_trial * (leaning + by_chance))
