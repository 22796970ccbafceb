"""Each system's record against the baseline or another system, overall or by a group of tasks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from blindgrade.stats import Estimate, win_rate
from grading.results.grades import LOSS, TIE, WIN, Grade
from grading.results.left_out import LeftOut, Matchup, left_out_by_pair
from grading.studies.contents import Contents
from tasks.models import TaskVersion
from tasks.sources.models import System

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
    """What the system is measured against. Head to head, that can be any other system."""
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
    """Judgments whose comparison or grader was excluded afterwards."""
    with_excluded: Rates
    """With those counted, since whoever excluded them may have seen the results first."""

    @property
    def rests_on_one_grader(self) -> bool:
        return self.rates.win.tasks > 1 and not self.rates.win.allows_for_graders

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
    """Each system against the baseline."""
    lineup = contents.lineup
    return _records(contents, grades, [(one, lineup.baseline) for one in lineup.systems], by)


def head_to_head(contents: Contents, grades: Sequence[Grade], *, by: str = "") -> list[Record]:
    """Every two systems that share a comparison, the baseline included."""
    pairs = combinations([*contents.lineup.systems, contents.lineup.baseline], 2)
    return [row for row in _records(contents, grades, pairs, by) if row.left_out.comparisons]


def _records(
    contents: Contents, grades: Sequence[Grade], pairs: Iterable[tuple[System, System]], by: str
) -> list[Record]:
    group_of = GROUPINGS[by] if by else lambda version: ""
    given: dict[Matchup, list[Grade]] = defaultdict(list)
    for grade in grades:
        given[grade.system_id, grade.opponent_id, group_of(grade.version)].append(grade)
    left_out = left_out_by_pair(contents, group_of)
    records = []
    for system, opponent in pairs:
        ids = system.pk, None if opponent == contents.lineup.baseline else opponent.pk
        groups = [
            matchup[2]
            for matchup, count in left_out.items()
            if matchup[:2] == ids and (count.comparisons or count.missing_tasks)
        ]
        for group in sorted(groups, key=str.casefold) if by else [""]:
            matchup = (*ids, group)
            records.append(_record(system, opponent, group, given[matchup], left_out[matchup]))
    return records


def _record(
    system: System, opponent: System, group: str, given: Sequence[Grade], left_out: LeftOut
) -> Record:
    own = [grade for grade in given if not grade.is_excluded]
    counted = Tally.of(own)
    excluded = Tally.of(grade for grade in given if grade.is_excluded)
    rates = _rates(own)
    return Record(
        system=system.name,
        baseline=opponent.name,
        group=group,
        wins=counted.wins,
        ties=counted.ties,
        losses=counted.losses,
        graders=len({grade.grader for grade in own}),
        rates=rates,
        tasks_only=_rates(own, with_graders=False),
        first_exposure=_rates([grade for grade in own if grade.exposure == 1]),
        left_out=left_out,
        excluded=excluded,
        with_excluded=_rates(given) if excluded.grades else rates,
    )


def _sample_of(grade: Grade) -> Hashable:
    """A deliverable that recurs in several rankings is still one sample.

    Between two systems the unit is both deliverables, so that it matters not which is named first.
    """
    return grade.sample if grade.opponent_id is None else (grade.sample, grade.baseline_sample)


def _width(estimate: Estimate) -> float:
    return (estimate.high or 0) - (estimate.low or 0)


def _rates(grades: Sequence[Grade], *, with_graders: bool = True) -> Rates:
    def estimate(*counted: str) -> Estimate:
        return win_rate(
            [float(grade.outcome in counted) for grade in grades],
            tasks=[grade.version.task_id for grade in grades],
            samples=[_sample_of(grade) for grade in grades],
            graders=[grade.grader for grade in grades] if with_graders else None,
        )

    return Rates(win=estimate(WIN), win_or_tie=estimate(WIN, TIE))
