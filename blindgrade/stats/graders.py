"""Each grader's habits, and flags for those who stand far from the rest."""

from collections.abc import Hashable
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
    values = read_scores(
        scores,
        confidence,
        tasks=tasks,
        items=items,
        graders=graders,
        first_scores=first_scores,
        seconds=seconds,
    )
    firsts = _read_partly_known(first_scores, "first_scores", len(values), highest=1)
    times = _read_partly_known(seconds, "seconds", len(values), highest=np.inf)
    if not values.size:
        return ()
    by_task, by_grader = Clusters(tasks), Clusters(graders)
    cells = by_grader.split_by(by_task)
    verdicts = Verdicts.of(values, by_task.of_grade, items, by_grader.of_grade)

    def shares(of: Floats, weights: Floats | None = None) -> GraderShares:
        return GraderShares.of(of, weights, by_grader, cells)

    sides, ties = shares(firsts), shares((values == TIE).astype(np.float64))
    exact, graded = (shares(each, verdicts.weights) for each in _agreement_with_others(verdicts))
    medians = _medians(times, by_grader)
    timed = shares(times * 0).tasks >= FEWEST_TASKS
    typical = float(np.median(medians[timed])) if timed.sum() > 2 else 0.0
    hasty = shares(np.where(np.isnan(times), np.nan, times < HASTY * typical))

    flags = _flags(sides, ties, graded, hasty, confidence)
    figures = [each.intervals(confidence) for each in (sides, ties, graded, exact)]
    spent = by_grader.sums(np.nan_to_num(times))
    too_few = f"Nobody is flagged on fewer than {FEWEST_TASKS} tasks."
    return tuple(
        GraderProfile(
            grader=label,
            grades=int(by_grader.sizes[one]),
            tasks=int(ties.tasks[one]),
            side_bias=_or_why(figures[0][one], "The side shown first is not known."),
            tie_rate=figures[1][one],
            agreement=_or_why(figures[2][one], "Nobody else has graded the same items yet."),
            exact_agreement=_or_why(figures[3][one], "Nobody else has graded the same items yet."),
            total_seconds=None if np.isnan(medians[one]) else float(spent[one]),
            median_seconds=None if np.isnan(medians[one]) else float(medians[one]),
            flags=tuple(flags[one]),
            reason=too_few if ties.tasks[one] < FEWEST_TASKS else None,
        )
        for one, label in enumerate(by_grader.labels)
    )


def _read_partly_known(column: Numbers | None, name: str, rows: int, *, highest: float) -> Floats:
    values = np.full(rows, np.nan) if column is None else read_numbers(column, name)
    outside = values[(values < 0) | (values > highest) | np.isinf(values)]
    if outside.size:
        span = "0 or more" if np.isinf(highest) else f"from 0 to {highest:g}"
        raise Refusal(f"`{name}` must be {span} where it is known, not {outside[0]:g}.")
    return values


def _or_why(interval: Interval, reason: str) -> Interval:
    return replace(interval, reason=reason) if interval.value is None else interval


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
    ends = np.cumsum(np.bincount(graders, minlength=by_grader.count))
    parts = np.split(values[known][np.argsort(graders)], ends[:-1])
    return np.array([np.median(part) if part.size else np.nan for part in parts])


def _flags(
    sides: GraderShares,
    ties: GraderShares,
    agreed: GraderShares,
    hasty: GraderShares,
    confidence: float,
) -> list[list[GraderFlag]]:
    # Bonferroni's correction, over every tail of every test of every grader who can be flagged.
    strict = 1 - 2 * (1 - confidence) / (_TAILS * max(int(ties.testable.sum()), 1))
    flags: list[list[GraderFlag]] = [[] for _ in ties.rates]

    for one in np.flatnonzero(sides.beyond(0.5, SIDE_MARGIN, strict)):
        side, rate = "first" if sides.rates[one] > 0.5 else "second", sides.rates[one]
        sentence = f"The side shown {side} wins {max(rate, 1 - rate):.0%} of the time."
        flags[one].append(GraderFlag("side", sentence))
    if usual := ties.typical():
        for one in np.flatnonzero(ties.beyond(usual.rate, TIES_MARGIN + usual.error, strict)):
            sentence = f"Ties {ties.rates[one]:.0%} of the time; {usual.rate:.0%} is typical."
            flags[one].append(GraderFlag("ties", sentence))
    if usual := agreed.typical():
        apart = agreed.beyond(usual.rate, AGREEMENT_MARGIN + usual.error, strict)
        for one in np.flatnonzero(apart < 0):
            sentence = (
                f"Agreement with the others is {agreed.rates[one]:.0%}; "
                f"{usual.rate:.0%} is typical."
            )
            flags[one].append(GraderFlag("agreement", sentence))
    for one in np.flatnonzero(hasty.beyond(0.5, 0, strict) > 0):
        sentence = f"{hasty.rates[one]:.0%} of judgments took under a quarter of the typical time."
        flags[one].append(GraderFlag("speed", sentence))
    return flags
