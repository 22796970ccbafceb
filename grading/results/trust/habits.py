"""Where a judge leans otherwise than the experts: to the longer work, or to some system's."""

from dataclasses import dataclass

import numpy as np

from blindgrade import stats
from blindgrade.stats.clusters import Floats
from grading.results.trust.families import own_families
from grading.results.trust.verdicts import Trust, Votes

LONGER_BY = 1.2
NO_LENGTHS = "Lengths are known only for work that a judge has read here, not for imported votes."


@dataclass(frozen=True)
class LengthPreference:
    """The share won by the longer side, with a tie as half."""

    judge: Votes
    overall: stats.Interval
    shared: stats.Contrast
    """The judge's and the experts', on the comparisons that both graded."""


@dataclass(frozen=True)
class Lean:
    judge: Votes
    system: str
    is_own_family: bool
    scores: stats.Contrast
    """The system's mean score from the judge and from the experts, on the same comparisons."""


def length_preferences(trust: Trust) -> list[LengthPreference]:
    own, other = _lengths(trust)
    is_known = (own > 0) & (other > 0)
    differs = is_known & (np.maximum(own, other) >= LONGER_BY * np.minimum(own, other))

    def preference(judge: Votes) -> LengthPreference:
        rows, tasks = differs & judge.has, trust.items.task_id
        if not rows.any():
            alike = "In no comparison is one side a fifth longer than the other."
            reason = alike if (is_known & judge.has).any() else NO_LENGTHS
            return LengthPreference(
                judge, stats.Interval(None, reason=reason), stats.Contrast.unknown(reason)
            )
        ours, theirs = (
            np.where(own > other, one.means, 1 - one.means) for one in (judge, trust.experts)
        )
        both = rows & trust.experts.has
        return LengthPreference(
            judge,
            stats.share(ours[rows], tasks=tasks[rows], weigh="rows"),
            stats.contrast(ours[both], theirs[both], tasks=tasks[both]),
        )

    return list(map(preference, trust.voices))


def leans(trust: Trust) -> list[Lean]:
    """By system, and then the panel and each judge."""
    items, kin, found = trust.items, own_families(trust), []
    for place, system in enumerate(trust.automated.systems):
        is_own = items.system == place
        met = (is_own | (items.opponent == place)) & trust.experts.has
        for judge in trust.voices if met.any() else ():
            rows = np.flatnonzero(met & judge.has)
            ours, theirs = (
                np.where(is_own[rows], one.means[rows], 1 - one.means[rows])
                for one in (judge, trust.experts)
            )
            is_kin = any(system.name in kin.get(pk, ()) for pk in judge.judge_ids)
            scores = stats.contrast(ours, theirs, tasks=items.task_id[rows])
            found.append(Lean(judge, system.name, is_kin, scores))
    return found


def _lengths(trust: Trust) -> tuple[Floats, Floats]:
    """Of each item's two sides, in characters before any cut. 0 is not known."""
    comparisons, items = trust.automated.comparisons, trust.items
    by_position = trust.assessments.characters(comparisons.ids, widest=comparisons.system.shape[1])
    systems = comparisons.system[items.comparison]
    own, other = (
        comparisons.position[items.comparison, (systems == side[:, None]).argmax(axis=1)]
        for side in (items.system, items.opponent)
    )
    return by_position[items.comparison, own], by_position[items.comparison, other]
