"""How often the 95% intervals hold the truth, in simulated studies.

Run it as `python -m benchmarks.coverage`. It prints the tables in docs/statistics.md.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, product
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import ndtr

from blindgrade import stats
from blindgrade.stats import Difference, Estimate, Interval, Rating, win_rate
from blindgrade.stats.clusters import Floats, Integers, Mask

SAMPLES = GRADES_PER_SAMPLE = 3
# A grade is a standard normal impression cut into loss, tie and win. Shares of its variance:
TASK, SAMPLE, GRADE = 0.45, 0.15, 0.40
TIE_FROM, WIN_FROM = 0.1, 0.4
TRUE_RATE = float(ndtr(-TIE_FROM) + ndtr(-WIN_FROM)) / 2

# The systems in a ranking, the baseline first: how good each is, and its samples of a task.
RANKED_MEANS, RANKED_SAMPLES = (0.0, -0.35, -0.7, 0.2), (1, 2, 3, 1)
TIER = 0.75  # impressions in the same step of this width tie
FIRST, SECOND = np.array(list(combinations(range(len(RANKED_MEANS)), 2))).T


@dataclass(frozen=True)
class Design:
    tasks: int
    graders: int
    leniency: float = 0.1  # the part of GRADE that stays with the grader
    occupations: int = 1  # each has its own tasks and its own graders
    uneven: bool = False  # the k-th grader is 1/k² as likely to take a seat
    unbalanced: bool = False  # a task keeps from 1 to all 9 of its grades
    samples: int = SAMPLES
    grades_per_sample: int = GRADES_PER_SAMPLE

    def describe(self) -> str:
        traits = ["differ" if self.leniency else "alike"]
        if self.occupations > 1:
            traits.append(f"in {self.occupations} occupations")
        if self.uneven:
            traits.append("uneven workloads")
        return ", ".join(traits)


GRID = tuple(Design(tasks, graders) for tasks in (5, 20, 44, 220) for graders in (3, 10, 30))
ALIKE = tuple(Design(tasks, 10, leniency=0) for tasks in (5, 44, 220))
UNEVEN = Design(220, 10, uneven=True)


class Grades(NamedTuple):
    scores: Floats
    """In a ranking, a column of tiers for each system."""
    tasks: Integers
    samples: Integers
    graders: Integers


def draw_pairs(design: Design, random: np.random.Generator) -> Grades:
    """One system against the baseline. Where counts are unbalanced, hard tasks have more."""
    sample_count = design.tasks * design.samples
    samples = np.repeat(np.arange(sample_count), design.grades_per_sample)
    tasks = samples // design.samples
    graders = _seat(design, sample_count, random)
    graders += tasks % design.occupations * (design.graders // design.occupations)
    ease = random.normal(0, TASK**0.5, design.tasks)
    impressions = (
        ease[tasks]
        + random.normal(0, SAMPLE**0.5, sample_count)[samples]
        + random.normal(0, design.leniency**0.5, design.graders)[graders]
        + random.normal(0, (GRADE - design.leniency) ** 0.5, len(samples))
    )
    grades = Grades(np.digitize(impressions, [TIE_FROM, WIN_FROM]) / 2, tasks, samples, graders)
    return _thinned(grades, ndtr(-ease / TASK**0.5), random) if design.unbalanced else grades


def draw_rankings(design: Design, random: np.random.Generator) -> Grades:
    """A system with fewer samples than there are rankings of a task shows them again, in turn.

    A grader's lean is here a taste for each system's style, since leniency cancels in a ranking.
    """
    turns, systems = max(RANKED_SAMPLES), np.arange(len(RANKED_MEANS))
    rankings = np.repeat(np.arange(design.tasks * turns), design.grades_per_sample)
    tasks = rankings // turns
    samples = (rankings % turns)[:, None] % RANKED_SAMPLES
    graders = _seat(design, design.tasks * turns, random)
    of_sample = random.normal(0, SAMPLE**0.5, (design.tasks, len(systems), turns))
    impressions = (
        np.array(RANKED_MEANS)
        + random.normal(0, TASK**0.5, (design.tasks, len(systems)))[tasks]
        + of_sample[tasks[:, None], systems, samples]
        + random.normal(0, design.leniency**0.5, (design.graders, len(systems)))[graders]
        + random.normal(0, (GRADE - design.leniency) ** 0.5, samples.shape)
    )
    grades = Grades(np.floor(impressions / TIER), tasks, samples, graders)
    return _thinned(grades, random.random(design.tasks), random) if design.unbalanced else grades


def _seat(design: Design, comparisons: int, random: np.random.Generator) -> Integers:
    pool = design.graders // design.occupations
    keenness = np.arange(1, pool + 1) ** 2.0 if design.uneven else np.ones(pool)
    arrivals = random.exponential(size=(comparisons, pool)) * keenness
    return arrivals.argsort()[:, : design.grades_per_sample].ravel()


def _thinned(grades: Grades, demand: Floats, random: np.random.Generator) -> Grades:
    """Demand, from 0 to 1 for each task, is squared: most tasks keep few grades and some all."""
    places = random.random(len(grades.tasks)).reshape(len(demand), -1).argsort()
    kept: Mask = (places <= demand[:, None] ** 2 * places.shape[1]).ravel()
    return Grades(
        grades.scores[kept], grades.tasks[kept], grades.samples[kept], grades.graders[kept]
    )


def simulate(design: Design, random: np.random.Generator) -> tuple[Estimate, Estimate]:
    """One study's estimate from tasks alone, and with graders allowed for."""
    scores, tasks, samples, graders = draw_pairs(design, random)
    return (
        win_rate(scores, tasks=tasks, samples=samples),
        win_rate(scores, tasks=tasks, samples=samples, graders=graders),
    )


def simulate_rankings(design: Design, random: np.random.Generator) -> tuple[Estimate, Estimate]:
    """The second system's wins against the baseline, and against the third system."""
    tiers, tasks, samples, graders = draw_rankings(design, random)

    def against(other: int) -> Estimate:
        return win_rate(
            (tiers[:, 1] > tiers[:, other]).astype(float),
            tasks=tasks,
            samples=samples[:, 1] * max(RANKED_SAMPLES) + samples[:, other],
            graders=graders,
        )

    return against(0), against(2)


def simulate_rating(design: Design, random: np.random.Generator, *, pooled: bool = True) -> Rating:
    """The second system's rating, from all six pairs in each ranking."""
    tiers, tasks, _, graders = draw_rankings(design, random)
    found = stats.ratings(
        (np.sign(tiers[:, FIRST] - tiers[:, SECOND]).ravel() + 1) / 2,
        first=np.tile(FIRST, len(tasks)),
        second=np.tile(SECOND, len(tasks)),
        tasks=np.repeat(tasks, len(FIRST)),
        graders=np.repeat(graders, len(FIRST)) if pooled else None,
        baseline=0,
    )
    return next(one for one in found if one.system == 1)


def simulate_difference(
    design: Design, random: np.random.Generator, *, pooled: bool = True
) -> Difference:
    """The second system's score against the baseline, less the third's."""
    tiers, tasks, samples, graders = draw_rankings(design, random)
    return stats.differences(
        (np.sign(tiers[:, 1:3] - tiers[:, :1]).ravel() + 1) / 2,
        systems=np.tile([1, 2], len(tasks)),
        tasks=np.repeat(tasks, 2),
        samples=samples[:, 1:3].ravel(),
        graders=np.repeat(graders, 2) if pooled else None,
    )[0]


def simulate_agreement(design: Design, random: np.random.Generator) -> stats.Agreement:
    scores, tasks, samples, graders = draw_pairs(design, random)
    return stats.agreement(scores, tasks=tasks, items=samples, graders=graders)


def true_ranking_rate(other: int, system: int = 1) -> float:
    """How often a system, by default the second, lands in a higher tier than the other."""
    edges = np.arange(-20, 21) * TIER
    in_tier = np.diff(ndtr(edges - RANKED_MEANS[system]))
    return float(in_tier @ ndtr(edges[:-1] - RANKED_MEANS[other]))


def _true_score(system: int, other: int) -> float:
    return (1 + true_ranking_rate(other, system) - true_ranking_rate(system, other)) / 2


def true_difference() -> float:
    return _true_score(1, 0) - _true_score(2, 0)


@cache
def true_rating() -> float:
    """What endless tasks and graders would give."""
    scores = [_true_score(first, second) for first, second in zip(FIRST, SECOND, strict=True)]
    found = stats.ratings(scores, first=FIRST, second=SECOND, tasks=FIRST * 0, baseline=0)
    return next(one.rating or 0 for one in found if one.system == 1)


Result = Estimate | Rating | Difference | Interval


def _bounds(results: Sequence[Result]) -> Floats:
    """A missing bound is endless. A study with neither bound claims nothing, and is left out."""
    low, high = np.array([(one.low, one.high) for one in results], dtype=float).T
    given = ~(np.isnan(low) & np.isnan(high))
    return np.array([np.nan_to_num(low, nan=-1e9)[given], np.nan_to_num(high, nan=1e9)[given]])


def covered(results: Sequence[Result], truth: float) -> float:
    low, high = _bounds(results)
    return float(np.mean((low <= truth) & (high >= truth)))


def half_width(results: Sequence[Result]) -> float:
    low, high = _bounds(results)
    return float(np.median(high - low)) / 2


def summarize(results: Sequence[Result], truth: float = TRUE_RATE, *, scale: int = 100) -> str:
    return f"{covered(results, truth):.1%} (±{half_width(results) * scale:.{scale // 100}f})"


T = TypeVar("T")
Table = Iterator[Sequence[object]]
DESIGN_COLUMNS = "Tasks", "Graders", "Graders' leniency"


def _repeated(
    simulation: Callable[..., T], design: Design, studies: int, **options: bool
) -> list[T]:
    random = np.random.default_rng(0)
    return [simulation(design, random, **options) for _ in range(studies)]


def _pairs(studies: int) -> Table:
    yield *DESIGN_COLUMNS, "Tasks alone", "Tasks and graders", "The same, unbalanced"
    for design in (*GRID, *ALIKE, UNEVEN, Design(220, 132, occupations=44)):
        alone, both = zip(*_repeated(simulate, design, studies), strict=True)
        thinned = [
            each[1] for each in _repeated(simulate, replace(design, unbalanced=True), studies)
        ]
        yield (
            design.tasks,
            design.graders,
            design.describe(),
            *map(summarize, (alone, both, thinned)),
        )


def _rankings(studies: int) -> Table:
    yield "Tasks", "Graders", "Graders' tastes", "Against the baseline", "Between two systems"
    for design in (*(each for each in GRID if each.tasks > 20), ALIKE[0]):
        estimates = zip(*_repeated(simulate_rankings, design, studies), strict=True)
        cells = map(summarize, estimates, [true_ranking_rate(0), true_ranking_rate(2)])
        yield design.tasks, design.graders, design.describe(), *cells


def _ratings(studies: int) -> Table:
    yield "Tasks", "Graders", "Graders' tastes", "Rating", "Unbalanced", "Difference", "Unbalanced"
    rows = [(design, True) for design in (*GRID, ALIKE[1], UNEVEN)]
    rows += [(design, False) for design in GRID if design.tasks == 220 and design.graders < 30]
    kinds = (simulate_rating, true_rating(), 1), (simulate_difference, true_difference(), 100)
    for design, pooled in rows:
        count = studies if design.tasks < 44 else studies // 2
        cells = [
            summarize(_repeated(simulation, each, count, pooled=pooled), truth, scale=scale)
            for simulation, truth, scale in kinds
            for each in (design, replace(design, unbalanced=True))
        ]
        tastes = design.describe() + ("" if pooled else ", not allowed for")
        yield design.tasks, design.graders, tastes, *cells


def _close_calls(studies: int) -> Table:
    """The cells of the table of ratings that fall under the aim, with many more studies."""
    yield "Figure", "Tasks", "Graders", "Graders' tastes", "Counts", "Coverage"
    for name, design in [
        ("Rating", replace(UNEVEN, unbalanced=True)),
        ("Difference", Design(44, 10)),
        ("Difference", Design(220, 30, unbalanced=True)),
    ]:
        if name == "Rating":
            cell = summarize(_repeated(simulate_rating, design, studies), true_rating(), scale=1)
        else:
            cell = summarize(_repeated(simulate_difference, design, studies), true_difference())
        counts = "unbalanced" if design.unbalanced else "balanced"
        yield name, design.tasks, design.graders, design.describe(), counts, cell


def _agreement(studies: int) -> Table:
    yield "Tasks", "Samples × graders", "Exact", "GDPval's", "Alpha"
    endless = simulate_agreement(Design(100_000, 3, leniency=0), np.random.default_rng(1))
    for tasks, samples, graders in (5, 3, 3), (20, 1, 2), (44, 3, 3), (220, 1, 2):
        design = Design(tasks, 10, leniency=0, samples=samples, grades_per_sample=graders)
        results = _repeated(simulate_agreement, design, studies)
        cells = [
            summarize([getattr(one, name) for one in results], getattr(endless, name).value)
            for name in ("exact", "graded_by_item", "alpha")
        ]
        yield tasks, f"{samples} × {graders}", *cells


def planned_and_simulated(
    design: Design, *, studies: int, pilot_tasks: int = 10_000
) -> tuple[float, float]:
    """Half-widths for the rate of wins. The planner has its shares from a large pilot study."""
    random = np.random.default_rng(0)
    pilot = draw_pairs(Design(pilot_tasks, 300, design.leniency), random)
    measured = stats.variance_shares(**pilot._replace(scores=pilot.scores // 1)._asdict())
    planned = stats.plan(
        tasks=design.tasks,
        samples=design.samples,
        graders_per_sample=design.grades_per_sample,
        pool=design.graders,
        rate=float(ndtr(-WIN_FROM)),
        shares=measured.shares or stats.GDPVAL_SHARES,
    )
    draws = (draw_pairs(design, random) for _ in range(studies))
    found = [win_rate(**each._replace(scores=each.scores // 1)._asdict()) for each in draws]
    return planned.half_width or 0, half_width(found)


def _planner(studies: int) -> Table:
    yield "Tasks", "Samples × graders", "Pool", "Planned", "Median from `win_rate`"
    for tasks, (samples, graders), pool in product((20, 220), ((1, 1), (3, 3)), (3, 10, 30)):
        design = Design(tasks, pool, samples=samples, grades_per_sample=graders)
        widths = planned_and_simulated(design, studies=studies)
        yield tasks, f"{samples} × {graders}", pool, *(f"±{100 * each:.1f}" for each in widths)


# Each table, and its studies per cell.
TABLES: dict[str, tuple[Callable[[int], Table], int]] = {
    "pairs": (_pairs, 2000),
    "rankings": (_rankings, 1000),
    "ratings": (_ratings, 1000),
    "close-calls": (_close_calls, 20_000),
    "agreement": (_agreement, 1000),
    "planner": (_planner, 300),
}


def print_table(table: Table) -> None:
    for number, cells in enumerate(table):
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        if number == 0:
            print("|---" * len(cells) + "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, help="simulated studies per cell")
    parser.add_argument("--only", choices=list(TABLES), help="print one of the tables")
    options = parser.parse_args()
    for name in [options.only] if options.only else TABLES:
        table, studies = TABLES[name]
        print_table(table(options.studies or studies))


if __name__ == "__main__":
    main()
