"""The comparisons on which no expert gave the judge's verdict, and both sides' words on them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.db.models import Q

from grading.autograder.models import Assessment
from grading.models import Judgment
from grading.results.critiques.record import verdict_of
from grading.results.loading.reading import locate
from grading.results.trust.verdicts import Trust
from grading.results.unblinding import Judged, standing_in, unblinded
from grading.studies.autograding.tallies import MARKS


@dataclass(frozen=True)
class Disagreement:
    comparison_id: int
    system: str
    opponent: str
    judge_score: float
    expert_score: float
    """The mean of the experts'."""
    are_experts_split: bool

    @property
    def judges_choice(self) -> str:
        return self._prefers(self.judge_score)

    @property
    def experts_choice(self) -> str:
        return self._prefers(self.expert_score)

    def _prefers(self, score: float) -> str:
        return "neither" if score == 0.5 else self.system if score > 0.5 else self.opponent


@dataclass(frozen=True)
class Reading:
    """One verdict on a comparison, with its reasons."""

    judged: Judged
    verdict: str
    critique: str
    has_other_letters: bool = False
    """Its A and B are not those of the first reading."""
    assessment: Assessment | None = None

    @property
    def is_flagged(self) -> bool:
        return self.assessment is not None and MARKS["flagged"][1](self.assessment)

    @property
    def is_cut(self) -> bool:
        return self.assessment is not None and MARKS["cut"][1](self.assessment)


@dataclass(frozen=True)
class Readings:
    experts: list[Reading]
    judges: list[Reading]

    @property
    def first(self) -> Judged:
        return [*self.experts, *self.judges][0].judged

    @property
    def sample(self) -> int:
        return max(side.sample for side in self.first.sides)


def disagreements(trust: Trust) -> list[Disagreement]:
    """With the panel, or the one judge. The widest gap comes first, and then the most experts."""
    judge, experts, results = trust.combined, trust.experts, trust.automated
    differs = judge.has & experts.has & ~(judge.shares * experts.shares).any(axis=1)
    theirs = trust.people.comparisons.ids[trust.expert_pairs.comparison]
    pairs = results.counted
    ours = results.comparisons.ids[pairs.comparison[np.isin(pairs.grader_id, judge.judge_ids)]]
    rows = np.flatnonzero(differs[experts.item] & locate(theirs, np.unique(ours))[1])
    item, voters = experts.item[rows], np.bincount(experts.item, minlength=experts.items)
    gaps = np.abs(judge.means - experts.means).round(9)
    found: dict[int, Disagreement] = {}
    # A ranking can differ on several of its pairs, and is listed once.
    for row in rows[np.lexsort((theirs[rows], -voters[item], -gaps[item]))].tolist():
        at, comparison_id = experts.item[row], int(theirs[row])
        found.setdefault(
            comparison_id,
            Disagreement(
                comparison_id,
                results.systems[trust.items.system[at]].name,
                results.systems[trust.items.opponent[at]].name,
                float(judge.means[at]),
                round(float(experts.means[at]), 9),
                bool(np.count_nonzero(experts.shares[at]) > 1),
            ),
        )
    return list(found.values())


def readings_of(
    trust: Trust, comparison_ids: Collection[int], *, first: Judgment | None = None
) -> dict[int, Readings]:
    """The verdicts that count on these comparisons, in the letters of `first` or of the first
    expert wherever a judge also wrote in that order."""
    study, results = trust.study, trust.automated
    ids = [one.grader_id for one in results.counted_judges if results.judge or not one.is_outdated]
    by_judges = results.standing.filter(grader__in=ids)
    wanted = Q(pk=first.pk if first else 0)
    for standing in (standing_in(study), by_judges):
        wanted |= Q(pk__in=standing.filter(comparison__in=comparison_ids).values("pk"))
    judgments = Judgment.objects.filter(wanted)
    assessed = Assessment.objects.filter(judgment__in=judgments.values("pk"))
    assessments = {one.judgment_id: one for one in assessed}
    by_comparison = defaultdict(list)
    for one in unblinded(study, judgments.defer("notes", "rubric_marks"), are_few=True):
        grader = one.judgment.grader
        if not one.excluded or one.judgment == first:
            name = (results if grader.is_automated else trust.people).name_for(
                grader.pk, grader.name
            )
            by_comparison[one.judgment.comparison_id].append(replace(one, grader=name))
    found = {}
    for comparison_id, given in by_comparison.items():
        given.sort(key=lambda one: (one.judgment != first, one.judgment.grader.is_automated))
        readings = [_reading(one, given[0], assessments.get(one.judgment.pk)) for one in given]
        found[comparison_id] = Readings(_by(readings, judges=False), _by(readings, judges=True))
    return found


def _by(readings: Sequence[Reading], *, judges: bool) -> list[Reading]:
    return [one for one in readings if one.judged.judgment.grader.is_automated == judges]


def _reading(judged: Judged, first: Judged, assessment: Assessment | None) -> Reading:
    judgment, shown = judged.judgment, first.judgment.display_order
    for order in assessment.orders if assessment else ():
        if order["display_order"] == shown:
            sides = tuple(replace(one, rank=judgment.ranks[one.position]) for one in first.sides)
            verdict = verdict_of(replace(judged, sides=sides))
            return Reading(judged, verdict, order["critique"], assessment=assessment)
    differs = judgment.display_order != shown
    return Reading(judged, verdict_of(judged), judgment.critique, differs, assessment)
