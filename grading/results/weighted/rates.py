"""Each system against the baseline, under each weighting that its tasks allow."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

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

_DIFFERENT = (
    "The systems were graded in different occupations, so their rates are not of the same work."
)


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
    "Each occupation weighs its total yearly pay in the United States (jobs × mean wage), shared "
    "equally among its graded tasks. The rate speaks for these occupations only.",
    "published total wages",
    _by_occupation,
)
TASK_VALUE = Weighting(
    "task-value",
    "By tasks’ value",
    "Each task weighs the expert’s hours × the occupation’s median hourly wage.",
    "hours or no median hourly wage",
    lambda pay, rows: pay.value[rows],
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
    weight_graded: float
    """`total_weight` as a share of what it would be with a grade on each of the study's tasks."""
    left_out_tasks: int
    wage_source: str
    specialties: frozenset[tuple[str, str]]
    """The titles of each, and of the wider occupation whose wages it has."""
    others_differ: bool = False
    """Not every system was graded in the same occupations."""

    @property
    def rests_on_one_grader(self) -> bool:
        return self.win.low is not None and not self.win.allows_for_graders

    @property
    def note(self) -> str:
        left_out = counted(self.left_out_tasks, "graded task")
        notes = [
            f"It leaves out {left_out} with no {self.weighting.lack}." * bool(self.left_out_tasks),
            _DIFFERENT * self.others_differ,
            _partly_covered(self),
            _on_specialties(self.specialties),
            self.win.reason,
            ONE_GRADER * self.rests_on_one_grader,
        ]
        return " ".join(filter(None, notes))


@dataclass(frozen=True)
class WeightedTable:
    weighting: Weighting
    records: list[WeightedRecord]

    @property
    def warning(self) -> str:
        return _DIFFERENT * any(one.others_differ for one in self.records)

    @property
    def notes(self) -> list[str]:
        notes = []
        if any(one.left_out_tasks for one in self.records):
            notes.append(f"A task with no {self.weighting.lack} is left out.")
        if note := _on_specialties({pair for one in self.records for pair in one.specialties}):
            notes.append(note)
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
    tables = []
    for weighting in WEIGHTINGS:
        if records := list(_records(results, pay, weighting)):
            differ = len({one.occupations for one in records}) > 1
            records = [replace(one, others_differ=differ) for one in records]
            tables.append(WeightedTable(weighting, records))
    return tables


def are_published(results: Results) -> bool:
    """The report and the workbook of a study that an earlier release locked stay as they were."""
    if was_locked_without_wages(results.study):
        return False
    paid = [pk for pk, facts in wages_in(results.study).items() if facts and facts.wage_source]
    return results.standing.filter(comparison__version__occupation__in=paid).exists()


def _partly_covered(record: WeightedRecord) -> str:
    if record.weight_graded == 1:
        return ""
    return f"It rests on {record.weight_graded:.1%} of the study’s known weight."


def _on_specialties(specialties: Collection[tuple[str, str]]) -> str:
    told = "; ".join(f"{title} count as {whole}" for title, whole in sorted(specialties))
    return f"{told}, since BLS has no wages for them alone." if told else ""


def _rows_by_task(pay: Pay, by_task: Clusters, version_ids: Integers) -> Integers:
    """Imported votes can be on several versions of a task. The latest speaks for it."""
    rows = np.zeros(by_task.count, np.intp)
    np.maximum.at(rows, by_task.of_grade, pay.rows_of(version_ids))
    return rows


def _records(results: Results, pay: Pay, weighting: Weighting) -> Iterator[WeightedRecord]:
    comparisons, counts = results.comparisons, ~results.comparisons.is_excluded
    planned = Clusters(comparisons.task_id[counts]), comparisons.version_id[counts]
    in_study = float(weighting.weigh(pay, _rows_by_task(pay, *planned)).sum())
    for system, own in rows_by_key(results.against_baseline.system).items():
        pairs = results.against_baseline[own]
        by_task = Clusters(pairs.task_id)
        rows = _rows_by_task(pay, by_task, comparisons.version_id[pairs.comparison])
        weights = weighting.weigh(pay, rows)
        if not (has_weight := weights > 0).any():
            continue
        is_kept = has_weight[by_task.of_grade]
        kept, of_grade = pairs[is_kept], weights[by_task.of_grade][is_kept]
        named = np.unique(pay.occupation_id[rows[has_weight]]).tolist()
        facts, total = [one for pk in named if (one := pay.wages[pk])], float(weights.sum())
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
            total_weight=total,
            weight_graded=round(total / max(in_study, total), 6),
            left_out_tasks=int((~has_weight).sum()),
            wage_source="; ".join(sorted({one.wage_source for one in facts})),
            specialties=frozenset((one.title, one.part_of) for one in facts if one.part_of),
        )
