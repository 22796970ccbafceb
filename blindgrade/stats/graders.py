"""Each grader's habits, and flags for those who stand far from the rest."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Clusters, Floats, Labels, Numbers
from blindgrade.stats.grader_shares import FEWEST_TASKS, GraderShares
from blindgrade.stats.inputs import read_numbers, read_scores
from blindgrade.stats.intervals import NO_VARIANCE, Interval, t_quantile
from blindgrade.stats.means import Rows
from blindgrade.stats.verdicts import TIE, Verdicts

Kind = Literal["side", "ties", "agreement", "speed"]

# With enough grades everyone differs from everyone. A flag needs a gap of at least this much.
SIDE_MARGIN, TIES_MARGIN, AGREEMENT_MARGIN = 0.05, 0.15, 0.05
# A judgment is hasty if it took less than this part of the typical grader's median time.
HASTY = 0.25
_TAILS = 6  # two each for sides and ties, one each for agreement and speed


@dataclass(frozen=True)
class GraderFlag:
    kind: Kind
    sentence: str


@dataclass(frozen=True)
class GraderProfile:
    grader: Hashable
    grades: int
    tasks: int
    side_bias: Interval
    """The share won by the side shown first, a tie counting half. Unbiased is 0.5."""
    tie_rate: Interval
    agreement: Interval
    """1 − |difference| from the other graders of an item, averaged over this grader's items."""
    exact_agreement: Interval
    total_seconds: float | None
    median_seconds: float | None
    """Of the rows whose time is known."""
    flags: tuple[GraderFlag, ...]
    reason: str | None
    """Why this grader could not be flagged, whatever they did."""


def side_bias(first_scores: Numbers, *, tasks: Labels, confidence: float = 0.95) -> Interval:
    """The share of all votes won by the side shown first, with a task-clustered t interval.

    A score is 1 if that side won, 0.5 for a tie and 0 if it lost. A share away from 0.5 shows a
    bias only if the sides were drawn at random.
    """
    scores = read_scores(first_scores, confidence, tasks=tasks)
    rows = Rows.of(tasks, None, None, "rows")
    found, count = rows.share(scores, confidence), rows.by_task.count
    if found.value is None or count < FEWEST_TASKS:
        return found
    residuals = rows.by_task.sums(scores - found.value) / len(scores)
    variance = float(np.sum(residuals**2)) * count / (count - 1)
    reach = t_quantile(count - 1, confidence) * variance**0.5
    if variance <= NO_VARIANCE or reach >= min(found.value, 1 - found.value):
        return found  # Korn and Graubard's interval holds where t does not
    return replace(found, low=found.value - reach, high=found.value + reach)


def grader_profiles(
    scores: Numbers,
    *,
    tasks: Labels,
    items: Labels | None = None,
    graders: Labels,
    first_scores: Numbers | None = None,
    seconds: Numbers | None = None,
    confidence: float = 0.95,
) -> tuple[GraderProfile, ...]:
    """A profile of each grader, in the sorted order of their labels.

    `scores`, `tasks` and `items` are as for `agreement`. `first_scores` has the same verdicts from
    the side that was shown first, and `seconds` the active time. Either may be None or NaN in a
    row: where it is not known, or in all but one of the rows that come from a single ranking.

    Among graders who are alike, the chance that any of them is flagged is at most 1 − confidence.
    Nobody is flagged on fewer than 10 tasks.
    """
    beside = {"items": items, "first_scores": first_scores, "seconds": seconds}
    values = read_scores(scores, confidence, tasks=tasks, graders=graders, **beside)
    firsts = _read_partly_known(first_scores, "first_scores", len(values), highest=1)
    times = _read_partly_known(seconds, "seconds", len(values), highest=np.inf)
    if not values.size:
        return ()
    habits = Habits(values, tasks, items, graders, firsts, times, confidence)
    return tuple(habits.profiles(range(len(habits.graders))))


class Habits:
    """Every grader's figures as columns, so that a page of a few need not make every profile.

    It takes the checked arguments of `grader_profiles`, with at least one row.
    """

    def __init__(
        self,
        scores: Floats,
        tasks: Labels,
        items: Labels | None,
        graders: Labels,
        firsts: Floats,
        times: Floats,
        confidence: float = 0.95,
    ) -> None:
        by_task, by_grader = Clusters(tasks), Clusters(graders)
        cells = by_grader.split_by(by_task)
        verdicts = Verdicts.of(scores, by_task.of_grade, items, by_grader.of_grade)

        def shares(of: Floats, weights: Floats | None = None) -> GraderShares:
            return GraderShares.of(of, weights, by_grader, cells)

        self.graders, self._grades, self._confidence = by_grader.labels, by_grader.sizes, confidence
        self._sides, self._ties = shares(firsts), shares((scores == TIE).astype(np.float64))
        self._exact, self._graded = (
            shares(each, verdicts.weights) for each in _agreement_with_others(verdicts)
        )
        self._medians, self._spent = (
            _medians(times, by_grader),
            by_grader.sums(np.nan_to_num(times)),
        )
        timed = shares(times * 0).tasks >= FEWEST_TASKS
        typical = float(np.median(self._medians[timed])) if timed.sum() > 2 else 0.0
        hasty = shares(np.where(np.isnan(times), np.nan, times < HASTY * typical))
        self.flags = _flags(self._sides, self._ties, self._graded, hasty, confidence)
        """For each of `graders`."""

    def profiles(self, places: Sequence[int]) -> list[GraderProfile]:
        """Of those at these places in `graders`."""
        chosen, confidence = np.array(places, np.intp), self._confidence
        alone = "Nobody else has graded the same items yet."
        sides = self._sides.intervals(chosen, confidence, "The side shown first is not known.")
        ties = self._ties.intervals(chosen, confidence)
        graded = self._graded.intervals(chosen, confidence, alone)
        exact = self._exact.intervals(chosen, confidence, alone)
        too_few = f"Nobody is flagged on fewer than {FEWEST_TASKS} tasks."
        is_timed = ~np.isnan(self._medians)
        return [
            GraderProfile(
                grader=self.graders[one],
                grades=int(self._grades[one]),
                tasks=ties[row].tasks,
                side_bias=sides[row],
                tie_rate=ties[row],
                agreement=graded[row],
                exact_agreement=exact[row],
                total_seconds=float(self._spent[one]) if is_timed[one] else None,
                median_seconds=float(self._medians[one]) if is_timed[one] else None,
                flags=self.flags[one],
                reason=too_few if ties[row].tasks < FEWEST_TASKS else None,
            )
            for row, one in enumerate(places)
        ]


def _read_partly_known(column: Numbers | None, name: str, rows: int, *, highest: float) -> Floats:
    values = np.full(rows, np.nan) if column is None else read_numbers(column, name)
    outside = values[(values < 0) | (values > highest) | np.isinf(values)]
    if outside.size:
        span = "0 or more" if np.isinf(highest) else f"from 0 to {highest:g}"
        raise Refusal(f"`{name}` must be {span} where it is known, not {outside[0]:g}.")
    return values


def _agreement_with_others(verdicts: Verdicts) -> tuple[Floats, Floats]:
    """Exact and graded, for each row. It is NaN where nobody else scored the item."""
    others = (
        verdicts.counts()[verdicts.by_item.of_grade]
        - verdicts.own_counts()[verdicts.by_voter.of_grade]
    )
    count = np.einsum("ij->i", others).round()
    count[count == 0] = np.nan
    credit = 1 - np.abs(verdicts.levels[:, None] - verdicts.levels)
    exact = others[np.arange(len(others)), verdicts.level]
    graded = np.einsum("ij,ij->i", others, credit[verdicts.level])
    return np.clip(exact / count, 0, 1), np.clip(graded / count, 0, 1)


def _medians(values: Floats, by_grader: Clusters) -> Floats:
    known = ~np.isnan(values)
    graders = by_grader.of_grade[known]
    sizes = np.bincount(graders, minlength=by_grader.count)
    by_size = np.argsort(values[known])
    in_order = values[known][by_size[np.argsort(graders[by_size], kind="stable")]]
    medians, some = np.full(by_grader.count, np.nan), sizes > 0
    starts, sizes = (np.cumsum(sizes) - sizes)[some], sizes[some]
    medians[some] = (in_order[starts + (sizes - 1) // 2] + in_order[starts + sizes // 2]) / 2
    return medians


def _flags(
    sides: GraderShares,
    ties: GraderShares,
    agreed: GraderShares,
    hasty: GraderShares,
    confidence: float,
) -> list[tuple[GraderFlag, ...]]:
    # Bonferroni's correction, over every tail of every test of every grader who can be flagged.
    strict = 1 - 2 * (1 - confidence) / (_TAILS * max(int(ties.testable.sum()), 1))
    flags: list[tuple[GraderFlag, ...]] = [()] * len(ties.rates)

    for one in np.flatnonzero(sides.beyond(0.5, SIDE_MARGIN, strict)):
        side, rate = "first" if sides.rates[one] > 0.5 else "second", sides.rates[one]
        sentence = f"The side shown {side} wins {max(rate, 1 - rate):.0%} of the time."
        flags[one] += (GraderFlag("side", sentence),)
    if usual := ties.typical():
        for one in np.flatnonzero(ties.beyond(usual.rate, TIES_MARGIN + usual.error, strict)):
            sentence = f"Ties {ties.rates[one]:.0%} of the time; {usual.rate:.0%} is typical."
            flags[one] += (GraderFlag("ties", sentence),)
    if usual := agreed.typical():
        apart = agreed.beyond(usual.rate, AGREEMENT_MARGIN + usual.error, strict)
        for one in np.flatnonzero(apart < 0):
            sentence = (
                f"Agreement with the others is {agreed.rates[one]:.0%}; "
                f"{usual.rate:.0%} is typical."
            )
            flags[one] += (GraderFlag("agreement", sentence),)
    for one in np.flatnonzero(hasty.beyond(0.5, 0, strict) > 0):
        sentence = f"{hasty.rates[one]:.0%} of judgments took under a quarter of the typical time."
        flags[one] += (GraderFlag("speed", sentence),)
    return flags
