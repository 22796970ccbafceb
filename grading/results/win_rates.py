"""Each system's record against the baseline, overall or by a group of tasks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from blindgrade.stats import Estimate, win_rate
from grading.results.grades import LOSS, TIE, WIN, Grade
from grading.results.left_out import LeftOut, count_left_out
from grading.studies.contents import Contents
from tasks.models import TaskVersion

GROUPINGS: dict[str, Callable[[TaskVersion], str]] = {
    "occupation": lambda version: version.occupation.title if version.occupation else "",
    "sector": lambda version: version.sector,
}


@dataclass(frozen=True)
class Rates:
    win: Estimate
    win_or_tie: Estimate


@dataclass(frozen=True)
class Record:
    system: str
    baseline: str
    group: str
    wins: int
    ties: int
    losses: int
    graders: int
    rates: Rates
    tasks_only: Rates
    """With intervals that take these graders as given."""
    first_exposure: Rates
    left_out: LeftOut

    @property
    def graders_widen_it(self) -> bool:
        """By more than half, so that the page should say why the interval is so wide."""
        return any(
            _width(rate) > 1.5 * _width(plain)
            for rate, plain in [
                (self.rates.win, self.tasks_only.win),
                (self.rates.win_or_tie, self.tasks_only.win_or_tie),
            ]
        )


def records_of(contents: Contents, grades: Sequence[Grade], *, by: str = "") -> list[Record]:
    group_of = GROUPINGS[by] if by else lambda version: ""
    own_grades = defaultdict(list)
    for grade in grades:
        if not grade.is_excluded:
            own_grades[grade.system_id, group_of(grade.version)].append(grade)
    left_out = count_left_out(contents, group_of)
    records = []
    for system in contents.lineup.systems:
        groups = [
            group
            for (system_id, group), count in left_out.items()
            if system_id == system.pk and (count.comparisons or count.missing_tasks)
        ]
        for group in sorted(groups, key=str.casefold) if by else [""]:
            own = own_grades[system.pk, group]
            outcomes = Counter(grade.outcome for grade in own)
            records.append(
                Record(
                    system=system.name,
                    baseline=contents.lineup.baseline.name,
                    group=group,
                    wins=outcomes[WIN],
                    ties=outcomes[TIE],
                    losses=outcomes[LOSS],
                    graders=len({grade.grader for grade in own}),
                    rates=_rates(own),
                    tasks_only=_rates(own, with_graders=False),
                    first_exposure=_rates([grade for grade in own if grade.exposure == 1]),
                    left_out=left_out[system.pk, group],
                )
            )
    return records


def _width(estimate: Estimate) -> float:
    return (estimate.high or 0) - (estimate.low or 0)


def _rates(grades: Sequence[Grade], *, with_graders: bool = True) -> Rates:
    def estimate(*counted: str) -> Estimate:
        return win_rate(
            [float(grade.outcome in counted) for grade in grades],
            tasks=[grade.version.task_id for grade in grades],
            samples=[grade.comparison_id for grade in grades],
            graders=[grade.grader for grade in grades] if with_graders else None,
        )

    return Rates(win=estimate(WIN), win_or_tie=estimate(WIN, TIE))
