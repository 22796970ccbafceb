"""Each system against the baseline, under each weighting that its tasks allow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from blindgrade.stats import Interval
from blindgrade.stats.clusters import Clusters, Floats, Integers
from blindgrade.stats.weighted import TOO_UNEQUAL, weighted_win_rate
from grading.results.figures.rates import Rates
from grading.results.loading import Results
from grading.results.loading.reading import rows_by_key
from grading.results.weighted.pay import Pay, pay_in
from grading.results.win_rates import ONE_GRADER
from grading.studies.wages import wages_in, was_locked_without_wages
from grading.studies.wording import counted


@dataclass(frozen=True)
class Weighting:
    name: str
    title: str
    about: str
    lack: str
    """What a task that is left out does not have."""
    weigh: Callable[[Pay, Integers], Floats]
    """In dollars, from a row for each of a system's graded tasks. 0 leaves one out."""


def _by_occupation(pay: Pay, rows: Integers) -> Floats:
    soc = pay.soc[rows]
    return pay.total_wages[rows] / np.bincount(soc)[soc]


OCCUPATION_WAGES = Weighting(
    "occupation-wages",
    "By occupations’ total wages",
    "Each occupation weighs what it is paid in all in the United States (jobs × mean wage), shared "
    "equally among its graded tasks. The rate speaks for these occupations only.",
    "occupation with known total wages",
    _by_occupation,
)
TASK_VALUE = Weighting(
    "task-value",
    "By tasks’ value",
    "Each task weighs the expert’s hours × the occupation’s median hourly wage.",
    "hours or no median hourly wage",
    lambda pay, rows: pay.hours[rows] * pay.median_hourly[rows],
)
WEIGHTINGS = (OCCUPATION_WAGES, TASK_VALUE)


@dataclass(frozen=True)
class WeightedRecord:
    system: str
    weighting: Weighting
    win: Interval
    win_or_tie: Interval
    effective_tasks: float
    largest_share: float | None
    plain: Rates
    """On the same tasks, so that what the weights change is told from what was left out."""
    occupations: frozenset[int]
    total_weight: float
    left_out_tasks: int
    wage_source: str

    @property
    def rests_on_one_grader(self) -> bool:
        return self.win.low is not None and not self.win.allows_for_graders

    @property
    def note(self) -> str:
        left_out = counted(self.left_out_tasks, "graded task")
        notes = [
            f"It leaves out {left_out} with no {self.weighting.lack}." * bool(self.left_out_tasks),
            self.win.reason,
            ONE_GRADER * self.rests_on_one_grader,
        ]
        return " ".join(filter(None, notes))


@dataclass(frozen=True)
class WeightedTable:
    weighting: Weighting
    records: list[WeightedRecord]

    @property
    def notes(self) -> list[str]:
        notes = []
        if any(one.left_out_tasks for one in self.records):
            notes.append(f"A task with no {self.weighting.lack} is left out.")
        if len({one.occupations for one in self.records}) > 1:
            notes.append(
                "The systems were graded in different occupations, so their rates are not of the "
                "same work."
            )
        if unequal := [one.system for one in self.records if one.win.reason]:
            notes.append(f"{', '.join(unequal)}: {TOO_UNEQUAL}")
        if alone := [one.system for one in self.records if one.rests_on_one_grader]:
            notes.append(f"{', '.join(alone)}: {ONE_GRADER}")
        return notes

    @property
    def wage_sources(self) -> str:
        return "; ".join(sorted({one.wage_source for one in self.records}))


def weighted_rates(results: Results) -> list[WeightedTable]:
    """A system with no graded task that a weighting can weigh has no record under it."""
    if (pay := pay_in(results)) is None:
        return []
    tables = (WeightedTable(one, list(_records(results, pay, one))) for one in WEIGHTINGS)
    return [table for table in tables if table.records]


def are_published(results: Results) -> bool:
    """The report and the workbook of a study that an earlier release locked stay as they were."""
    if was_locked_without_wages(results.study):
        return False
    paid = [pk for pk, facts in wages_in(results.study).items() if facts and facts.wage_source]
    return results.standing.filter(comparison__version__occupation__in=paid).exists()


def _records(results: Results, pay: Pay, weighting: Weighting) -> Iterator[WeightedRecord]:
    for system, own in rows_by_key(results.against_baseline.system).items():
        pairs = results.against_baseline[own]
        by_task = Clusters(pairs.task_id)
        # Imported votes can be on several versions of a task. The latest speaks for it.
        rows = np.zeros(by_task.count, np.intp)
        versions = results.comparisons.version_id[pairs.comparison]
        np.maximum.at(rows, by_task.of_grade, pay.rows_of(versions))
        weights = weighting.weigh(pay, rows)
        if not (has_weight := weights > 0).any():
            continue
        is_kept = has_weight[by_task.of_grade]
        kept, of_grade = pairs[is_kept], weights[by_task.of_grade][is_kept]
        facts = (pay.wages[pk] for pk in np.unique(pay.occupation_id[rows[has_weight]]).tolist())
        win, win_or_tie = (
            weighted_win_rate(
                won.astype(np.float64),
                weights=of_grade,
                tasks=kept.task_id,
                samples=kept.sample,
                graders=kept.grader_id,
            )
            for won in (kept.score == 1, kept.score > 0)
        )
        yield WeightedRecord(
            system=results.systems[system].name,
            weighting=weighting,
            win=win.interval,
            win_or_tie=win_or_tie.interval,
            effective_tasks=win.effective_tasks,
            largest_share=win.largest_share,
            plain=Rates.of(kept, with_graders=False),
            occupations=frozenset(pay.soc[rows[has_weight]].tolist()),
            total_weight=float(weights.sum()),
            left_out_tasks=int((~has_weight).sum()),
            wage_source="; ".join(sorted({one.wage_source for one in facts if one})),
        )
