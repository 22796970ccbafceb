"""Each system's record against the baseline or another system, overall or by a group of tasks."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from blindgrade.stats import Estimate
from blindgrade.stats.clusters import Integers
from grading.results.figures.rates import Rates, Tally
from grading.results.grades import Grade
from grading.results.groups import groups_by
from grading.results.left_out import NO_ROWS, LeftOut, Matchups, samples_missed
from grading.results.loading import Results
from grading.results.loading.pairs import Pairs
from grading.studies.contents import Contents
from tasks.models import TaskVersion

__all__ = [
    "GROUPINGS",
    "Rates",
    "Record",
    "Tally",
    "best_first",
    "head_to_head",
    "records_of",
    "win_rates",
]

GROUPINGS: dict[str, Callable[[TaskVersion], str]] = {
    "occupation": lambda version: version.occupation.title if version.occupation else "",
    "sector": lambda version: version.sector,
}
"""The breakdowns that a task's own row gives. `groups.BREAKDOWNS` has them all."""

ONE_GRADER = "One grader did all or nearly all the work, so the interval holds for them only."


class Record:
    """Each figure is computed when it is first used, so a page pays only for what it shows."""

    def __init__(self, matchups: Matchups, key: int) -> None:
        self._matchups, self._key = matchups, key
        system, opponent, group = matchups.parts(key)
        self.system = matchups.results.systems[system].name
        self.baseline = matchups.results.systems[opponent].name
        """What the system is measured against. Head to head, that can be any other system."""
        self.group = matchups.groups.labels[group]
        self.group_number = group
        """Its place in the order of the groups."""
        self.has_pairs = key in matchups.pairs

    @cached_property
    def _given(self) -> Pairs:
        return self._matchups.results.pairs[self._matchups.pairs.get(self._key, NO_ROWS)]

    @cached_property
    def pairs(self) -> Pairs:
        """Those that count."""
        return self._given[~self._given.is_excluded]

    @cached_property
    def tally(self) -> Tally:
        return Tally.of_scores(self.pairs.score)

    @property
    def wins(self) -> int:
        return self.tally.wins

    @property
    def ties(self) -> int:
        return self.tally.ties

    @property
    def losses(self) -> int:
        return self.tally.losses

    @cached_property
    def graders(self) -> int:
        return len(set(self.pairs.grader_id.tolist()))

    @cached_property
    def rates(self) -> Rates:
        return Rates.of(self.pairs)

    @cached_property
    def tasks_only(self) -> Rates:
        """With intervals that take these graders as given."""
        if not self.rates.win.allows_for_graders:
            return self.rates
        return Rates.of(self.pairs, with_graders=False)

    @cached_property
    def first_exposure(self) -> Rates:
        is_first = self.pairs.exposure == 1
        return self.rates if is_first.all() else Rates.of(self.pairs[is_first])

    @cached_property
    def left_out(self) -> LeftOut:
        return self._matchups.left_out(self._key)

    @cached_property
    def excluded(self) -> Tally:
        """Judgments whose comparison or grader was excluded afterwards."""
        return Tally.of_scores(self._given.score[self._given.is_excluded])

    @cached_property
    def with_excluded(self) -> Rates:
        """With those counted, since whoever excluded them may have seen the results first."""
        return Rates.of(self._given) if self.excluded.grades else self.rates

    @cached_property
    def _losses(self) -> tuple[Integers, Integers]:
        return self._matchups.as_losses(self._key)

    @property
    def has_gaps(self) -> bool:
        """Whether counting what is left out as losses would add any."""
        return bool(self._losses[0].size)

    @cached_property
    def if_losses(self) -> Rates:
        """If missing, excluded and held work and "won't open" exits were lost grades."""
        if not self.has_gaps:
            return self.rates
        tasks, samples = self._losses
        # No grader's leniency is in these losses, so each is given a grader of its own.
        graders = np.concatenate([self.pairs.grader_id, -1 - np.arange(len(tasks))])
        with_losses = Rates.of_scores(
            np.concatenate([self.pairs.score, np.zeros(len(tasks))]),
            np.concatenate([self.pairs.task_id, tasks]),
            np.concatenate([self.pairs.sample, samples]),
            graders if self.rates.win.allows_for_graders else None,
        )
        # A loss can narrow an interval, as after a clean sweep, but must never raise a bound.
        return with_losses.at_most(self.rates)

    @property
    def note(self) -> str:
        return self.rates.win.reason or (ONE_GRADER if self.rests_on_one_grader else "")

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


def win_rates(results: Results, by: str = "") -> list[Record]:
    """Each system against the baseline, by system and then by group."""
    matchups = Matchups(results, groups_by(results, by), baseline_only=True)
    baseline = len(results.systems) - 1
    if not by:
        return [Record(matchups, matchups.key(one, baseline, 0)) for one in range(baseline)]
    missed = (key for key, found in matchups.absences.items() if any(map(samples_missed, found)))
    return [Record(matchups, key) for key in sorted({*matchups.meetings, *missed})]


def best_first(results: Results) -> list[Record]:
    """The order of charts and pages. Those with no grades are last."""

    def place(row: Record) -> tuple[bool, float, float]:
        win, either = row.rates.win.rate, row.rates.win_or_tie.rate
        return either is None, -round(either or 0, 9), -round(win or 0, 9)

    return sorted(win_rates(results), key=place)


def head_to_head(results: Results, by: str = "") -> list[Record]:
    """Every two systems that share a comparison, the baseline included."""
    matchups = Matchups(results, groups_by(results, by))
    return [Record(matchups, key) for key in matchups.meetings]


def records_of(contents: Contents, grades: Sequence[Grade], *, by: str = "") -> list[Record]:
    """`win_rates`, from the judgments of these grades alone."""
    results = Results(contents.study)
    ids = results.judgments.ids[results.pairs.judgment]
    results.pairs = results.pairs[np.isin(ids, [grade.judgment_id for grade in grades])]
    return win_rates(results, by)


def _width(estimate: Estimate) -> float:
    return (estimate.high or 0) - (estimate.low or 0)
