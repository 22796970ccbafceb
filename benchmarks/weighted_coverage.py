"""How often the wage-weighted win rate's 95% interval holds the truth, in simulated studies.

Run it as `python -m benchmarks.weighted_coverage`. It prints the table in docs/occupations.md.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from benchmarks.coverage import GRADE, SAMPLE, SAMPLES, TASK, TIE_FROM
from blindgrade.stats import win_rate
from blindgrade.stats.clusters import Floats, Integers
from blindgrade.stats.weighted import weighted_win_rate
from tasks.occupations.gdpval import OCCUPATIONS

TOTALS = np.array([one.employment * one.mean_annual for one in OCCUPATIONS.values()], np.float64)
MEDIANS = np.array([one.median_hourly for one in OCCUPATIONS.values()])
# Shares of a grade's variance. The first two are part of TASK, and the last of GRADE.
OCCUPATION, LENGTH, LENIENCY = 0.1, 0.1, 0.1
SPREAD_OF_HOURS = 1.0
"""Of their logarithm: one task in twenty takes five times the median."""
GRADES_PER_SAMPLE = 3


@dataclass(frozen=True)
class Design:
    weighting: str
    occupations: int
    tasks_each: int
    graders: int
    """In all or, with `own_graders`, for each occupation."""
    own_graders: bool


_SHAPES = [
    (5, 2, 10, False),
    (10, 2, 10, False),
    (44, 1, 10, False),
    (44, 5, 3, False),
    (44, 5, 10, False),
    (44, 5, 30, False),
    (9, 5, 3, True),
    (44, 5, 3, True),
]
DESIGNS = [Design(by, *shape) for by in ("occupation-wages", "task-value") for shape in _SHAPES]


def simulate(design: Design, random: np.random.Generator) -> tuple[float, ...]:
    """The effective tasks, whether each of two intervals holds the truth, and the first's width."""
    chosen = random.choice(len(TOTALS), design.occupations, replace=False)
    ease = random.normal(0, OCCUPATION**0.5, design.occupations)
    occupation = np.repeat(np.arange(design.occupations), design.tasks_each)
    length = random.normal(size=len(occupation))
    # Longer tasks are lost more often, so weighing by value moves the rate.
    of_task = ease[occupation] - LENGTH**0.5 * length
    of_task += random.normal(0, (TASK - OCCUPATION - LENGTH) ** 0.5, len(occupation))
    samples = np.repeat(np.arange(len(occupation) * SAMPLES), GRADES_PER_SAMPLE)
    tasks = samples // SAMPLES
    graders = _graders(design, occupation[tasks], random)
    impressions = (
        of_task[tasks]
        + random.normal(0, SAMPLE**0.5, len(occupation) * SAMPLES)[samples]
        + random.normal(0, LENIENCY**0.5, graders.max() + 1)[graders]
        + random.normal(0, (GRADE - LENIENCY) ** 0.5, len(samples))
    )
    if design.weighting == "task-value":
        weights = MEDIANS[chosen][occupation] * np.exp(SPREAD_OF_HOURS * length)
        # Weighing a normal by its exponential shifts it, and leaves its spread.
        truth = _rate(ease - LENGTH**0.5 * SPREAD_OF_HOURS, MEDIANS[chosen])
    else:
        weights, truth = TOTALS[chosen][occupation], _rate(ease, TOTALS[chosen])
    scores = (impressions > TIE_FROM).astype(np.float64)
    labels = {"tasks": tasks, "samples": samples, "graders": graders}
    found = weighted_win_rate(scores, weights=weights[tasks], confidence=0.95, **labels)
    rate, plain = found.interval, win_rate(scores, confidence=0.95, **labels)
    if rate.value is None or rate.low is None or rate.high is None:
        return found.effective_tasks, np.nan, np.nan, np.nan
    plain_reach = ((plain.high or 0) - (plain.low or 0)) / 2
    return (
        found.effective_tasks,
        rate.low <= truth <= rate.high,
        abs(rate.value - truth) <= plain_reach,
        (rate.high - rate.low) / 2,
    )


def _graders(design: Design, occupation: Integers, random: np.random.Generator) -> Integers:
    draws = random.random((len(occupation) // GRADES_PER_SAMPLE, design.graders))
    graders: Integers = draws.argsort()[:, :GRADES_PER_SAMPLE].ravel()
    return graders + occupation * design.graders if design.own_graders else graders


def _rate(ease: Floats, weights: Floats) -> float:
    """Of wins or ties in these occupations, over all their tasks and graders."""
    return float(np.average(ndtr((ease - TIE_FROM) / (1 - OCCUPATION) ** 0.5), weights=weights))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000, help="for each row")
    studies, random = parser.parse_args().studies, np.random.default_rng(10)
    heads = "Weighting", "Occupations", "Tasks", "Graders", "Effective tasks", "Coverage"
    print("|", " | ".join([*heads, "With the plain width", "Half-width", "No interval"]), "|")
    print("|---" * (len(heads) + 3) + "|")
    for design in DESIGNS:
        found = np.array([simulate(design, random) for _ in range(studies)])
        effective, covers, plain_covers, reach = np.nanmean(found, axis=0)
        print(
            f"| {design.weighting} | {design.occupations} "
            f"| {design.occupations * design.tasks_each} "
            f"| {design.graders}{' each' if design.own_graders else ''} | {effective:.0f} "
            f"| {covers:.1%} | {plain_covers:.1%} | {100 * reach:.0f} "
            f"| {np.isnan(found[:, 1]).mean():.1%} |"
        )


if __name__ == "__main__":
    main()
