"""Each judge's agreement with the experts, beside the experts' with each other."""

from functools import cached_property
from typing import Any

import numpy as np

from blindgrade import stats
from blindgrade.stats.clusters import Mask
from grading.results.groups import groups_by
from grading.results.trust.verdicts import Trust, Votes

_MORE = {-1: "less", 1: "more"}


class JudgeAgreement:
    """Each figure is computed when it is first used."""

    def __init__(self, trust: Trust, judge: Votes, group: str, among: Mask) -> None:
        self.judge, self.group = judge, group
        self._trust, self._shared = trust, among & judge.has & trust.experts.has

    @property
    def comparisons(self) -> int:
        return int(self._shared.sum())

    @cached_property
    def matched(self) -> stats.JudgeAgreement:
        """On the comparisons that two experts graded too."""
        columns, is_judge = self._columns(self.judge, self._trust.experts)
        return stats.judge_agreement(**columns, automated=is_judge)

    @cached_property
    def pooled(self) -> stats.Agreement:
        """Over every pair of the judge's verdict and an expert's."""
        return self.with_experts(ties=True)

    @cached_property
    def pooled_without_ties(self) -> stats.Agreement:
        return self.with_experts(ties=False)

    @cached_property
    def experts_pooled(self) -> stats.Agreement:
        return stats.agreement(**self._columns(self._trust.experts)[0], count_repeats=True)

    @cached_property
    def experts_without_ties(self) -> stats.Agreement:
        columns = self._columns(self._trust.experts)[0]
        return stats.agreement(**columns, count_repeats=True, ties=False)

    @cached_property
    def commonest(self) -> float | None:
        """The exact agreement of a judge that always gave the experts' commonest verdict."""
        experts = self._trust.experts
        scores = experts.score[self._shared[experts.item]]
        counts = np.unique(scores, return_counts=True)[1]
        return float(counts.max() / scores.size) if scores.size else None

    @property
    def finding(self) -> str:
        """By both measures, since half credit flatters a judge that hedges with ties."""
        graded, exact = self.matched.graded, self.matched.exact
        if not self.comparisons:
            return "No expert has graded the same work yet."
        if graded.gap.low is None and exact.gap.low is None:
            return graded.gap.reason or ""
        if graded.sign == exact.sign == 0:
            return "The gaps could be chance, which is no proof that it is as good as an expert."
        # A shortfall by either measure is what the reader needs to hear.
        sign = -1 if -1 in (graded.sign, exact.sign) else 1
        claim = f"agrees with the experts {_MORE[sign]} than they do with each other."
        if graded.sign == exact.sign:
            return f"It {claim}"
        return f"{'With half credit' if graded.sign == sign else 'By same verdicts'}, it {claim}"

    def with_experts(self, *, ties: bool) -> stats.Agreement:
        columns, is_judge = self._columns(self.judge, self._trust.experts)
        return stats.agreement_between(**columns, in_group=is_judge, count_repeats=True, ties=ties)

    def _columns(self, *sides: Votes) -> tuple[dict[str, Any], Mask]:
        """And which rows are of the first of these."""
        item, score, grader = (
            np.concatenate([getattr(one, name) for one in sides])
            for name in ("item", "score", "grader_id")
        )
        rows = np.flatnonzero(self._shared[item])
        item, score = item[rows], score[rows]
        columns = {
            "scores": np.where(self._trust.is_turned[item], 1 - score, score),
            "tasks": self._trust.items.task_id[item],
            "items": item,
            "graders": grader[rows],
        }
        return columns, rows < len(sides[0].item)


def judge_agreements(trust: Trust, by: str = "") -> list[JudgeAgreement]:
    """By group, and then the panel and each judge. A group that no expert graded has no row."""
    results = trust.automated
    groups = groups_by(results, by)
    number = groups.number(results.comparisons.version_id[trust.items.comparison])
    rows = (
        JudgeAgreement(trust, judge, groups.labels[group], number == group)
        for group in (np.unique(number).tolist() if by else [0])
        for judge in trust.voices
    )
    return [row for row in rows if row.comparisons or not by]
