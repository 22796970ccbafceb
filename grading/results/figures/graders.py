"""Each grader's habits, under their pseudonym."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from blindgrade import stats
from blindgrade.stats.clusters import Floats
from blindgrade.stats.graders import Habits
from grading.results.loading import Results
from grading.results.loading.pairs import Pairs
from grading.results.unblinding import excluded_graders

_IMPORTED_SIDES = "Imported sides show a bias only if they are as shown, in a random order."
_BOTH_ORDERS = "It was asked in both orders, so a side bias shows as flips, on the Trust tab."


@dataclass(frozen=True)
class GraderRow:
    pseudonym: str
    judgments: int
    profile: stats.GraderProfile
    is_excluded: bool
    is_blinded_here: bool
    saw_both_orders: bool = False

    @property
    def note(self) -> str:
        figures = (self.profile.side_bias, self.profile.tie_rate, self.profile.agreement)
        reasons = [*(one.reason for one in figures), self.profile.reason]
        if self.saw_both_orders:
            reasons[0] = _BOTH_ORDERS
        elif not self.is_blinded_here:
            reasons.append(_IMPORTED_SIDES)
        return " ".join(dict.fromkeys(filter(None, reasons)))


class Graders:
    """Excluded graders are listed, so that the choice can be checked, but nobody who counts is
    measured against them. A row is made only when it is asked for, since there can be thousands."""

    def __init__(self, results: Results) -> None:
        self._results = results
        judgments, is_out = results.judgments, results.comparisons.is_excluded
        ids, counts = np.unique(
            judgments.grader_id[~is_out[judgments.comparison]], return_counts=True
        )
        self.judgments: dict[int, int] = dict(zip(ids.tolist(), counts.tolist(), strict=True))
        """By the grader's id, in the order that they joined."""
        on_included, counted = results.pairs[~is_out[results.pairs.comparison]], results.counted
        among = [on_included] * (len(on_included) > len(counted)) + [counted] * bool(len(counted))
        self._habits = [_habits(results, pairs) for pairs in among]
        self._place: dict[object, tuple[Habits, int]] = {
            pk: (habits, place)
            for habits in self._habits
            for place, pk in enumerate(habits.graders)
        }
        self.flagged = {pk for pk, (habits, place) in self._place.items() if habits.flags[place]}

    def flagged_first(self) -> list[int]:
        """And then the busiest."""
        busiest = sorted(self.judgments, key=self.judgments.__getitem__, reverse=True)
        return sorted(busiest, key=self.flagged.__contains__, reverse=True)

    def rows(self, ids: Sequence[int]) -> list[GraderRow]:
        results, places = self._results, [self._place[pk] for pk in ids]
        profiles = {
            profile.grader: profile
            for habits in self._habits
            for profile in habits.profiles([place for own, place in places if own is habits])
        }
        out, names = excluded_graders(results.study), results.pseudonyms
        is_blind, both = results.is_blinded_here, results.asked_in_both_orders
        return [
            GraderRow(names[pk], self.judgments[pk], profiles[pk], pk in out, is_blind, pk in both)
            for pk in ids
        ]


def graders(results: Results) -> list[GraderRow]:
    """In the order that they joined."""
    found = Graders(results)
    return found.rows(list(found.judgments))


def side_bias(results: Results) -> stats.Interval:
    """Of all the graders who count, together."""
    firsts = _first_scores(results, results.counted)
    known = ~np.isnan(firsts)
    return stats.side_bias(firsts[known], tasks=results.counted.task_id[known])


def _habits(results: Results, pairs: Pairs) -> Habits:
    # A ranking's time is counted once, with its first pair.
    is_first = np.diff(pairs.judgment, prepend=-1) != 0
    seconds = np.where(is_first, results.judgments.active_seconds[pairs.judgment], np.nan)
    firsts = _first_scores(results, pairs)
    return Habits(pairs.score, pairs.task_id, pairs.item, pairs.grader_id, firsts, seconds)


def _first_scores(results: Results, pairs: Pairs) -> Floats:
    """NaN for a verdict from both orders: a judge that always picks the first would score 50%."""
    firsts = np.where(pairs.is_shown_first, pairs.score, 1 - pairs.score)
    return np.where(np.isin(pairs.grader_id, results.asked_in_both_orders), np.nan, firsts)
