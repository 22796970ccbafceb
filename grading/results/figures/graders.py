"""Each grader's habits, under their pseudonym."""

from dataclasses import dataclass

import numpy as np

from blindgrade import stats
from blindgrade.stats.clusters import Floats
from grading.results.loading import Results
from grading.results.loading.pairs import Pairs
from grading.results.unblinding import excluded_graders

_IMPORTED_SIDES = "Imported sides show a bias only if they are as shown, in a random order."


@dataclass(frozen=True)
class GraderRow:
    pseudonym: str
    judgments: int
    profile: stats.GraderProfile
    is_excluded: bool
    is_blinded_here: bool

    @property
    def note(self) -> str:
        figures = (self.profile.side_bias, self.profile.tie_rate, self.profile.agreement)
        reasons = [*(one.reason for one in figures), self.profile.reason]
        if not self.is_blinded_here:
            reasons.append(_IMPORTED_SIDES)
        return " ".join(dict.fromkeys(filter(None, reasons)))


def graders(results: Results) -> list[GraderRow]:
    """In the order that they joined. Excluded graders are listed, so that the choice can be
    checked, but nobody who counts is measured against them."""
    on_included = results.pairs[~results.comparisons.is_excluded[results.pairs.comparison]]
    profiles = _profiles(results, results.counted)
    if len(on_included) > len(results.counted):
        profiles = _profiles(results, on_included) | profiles
    judgments, out = results.judgments, excluded_graders(results.study)
    given = judgments.grader_id[~results.comparisons.is_excluded[judgments.comparison]]
    ids, counts = np.unique(given, return_counts=True)
    return [
        GraderRow(results.pseudonyms[pk], count, profiles[pk], pk in out, results.is_blinded_here)
        for pk, count in zip(ids.tolist(), counts.tolist(), strict=True)
    ]


def side_bias(results: Results) -> stats.Interval:
    """Of all the graders who count, together."""
    return stats.side_bias(_first_scores(results.counted), tasks=results.counted.task_id)


def _profiles(results: Results, pairs: Pairs) -> dict[object, stats.GraderProfile]:
    # A ranking's time is counted once, with its first pair.
    is_first = np.diff(pairs.judgment, prepend=-1) != 0
    found = stats.grader_profiles(
        pairs.score,
        tasks=pairs.task_id,
        items=pairs.item,
        graders=pairs.grader_id,
        first_scores=_first_scores(pairs),
        seconds=np.where(is_first, results.judgments.active_seconds[pairs.judgment], np.nan),
    )
    return {profile.grader: profile for profile in found}


def _first_scores(pairs: Pairs) -> Floats:
    return np.where(pairs.is_shown_first, pairs.score, 1 - pairs.score)
