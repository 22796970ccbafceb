"""Each system's record against the baseline, overall or by a group of tasks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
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
class Tally:
    wins: int
    ties: int
    losses: int

    @classmethod
    def of(cls, grades: Iterable[Grade]) -> "Tally":
        outcomes = Counter(grade.outcome for grade in grades)
        return cls(outcomes[WIN], outcomes[TIE], outcomes[LOSS])

    @property
    def grades(self) -> int:
        return self.wins + self.ties + self.losses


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
    excluded: Tally
    """Judgments on comparisons that were excluded afterwards."""
    with_excluded: Rates
    """With those counted, since whoever excluded them may have seen the results first."""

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
            given = own_grades[system.pk, group]
            own = [grade for grade in given if not grade.is_excluded]
            excluded = Tally.of(grade for grade in given if grade.is_excluded)
            rates = _rates(own)
            counted = Tally.of(own)
            records.append(
                Record(
                    system=system.name,
                    baseline=contents.lineup.baseline.name,
                    group=group,
                    wins=counted.wins,
                    ties=counted.ties,
                    losses=counted.losses,
                    graders=len({grade.grader for grade in own}),
                    rates=rates,
                    tasks_only=_rates(own, with_graders=False),
                    first_exposure=_rates([grade for grade in own if grade.exposure == 1]),
                    left_out=left_out[system.pk, group],
                    excluded=excluded,
                    with_excluded=_rates(given) if excluded.grades else rates,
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
