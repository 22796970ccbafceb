"""An automated judge's agreement with experts, beside the experts' agreement with each other."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Clusters, Floats, Labels, Numbers, totals
from blindgrade.stats.inputs import read_numbers, read_scores
from blindgrade.stats.intervals import Interval
from blindgrade.stats.means import Rows, mean, share
from blindgrade.stats.verdicts import Verdicts

# With 10, the t interval of a difference between two shares covered 86%.
FEWEST_FOR_A_GAP = 20
NONE_IN_COMMON = "Nothing that the judge graded has been graded by two experts."


@dataclass(frozen=True)
class Contrast:
    """Two shares of the same rows. Their intervals overlap far more often than the gap holds 0."""

    first: Interval
    second: Interval
    gap: Interval
    """The first less the second."""

    @classmethod
    def unknown(cls, reason: str) -> "Contrast":
        none = Interval(None, reason=reason)
        return cls(none, none, none)

    @property
    def sign(self) -> int:
        """1 if the first is clearly higher, −1 if it is clearly lower, and otherwise 0."""
        low, high = self.gap.low, self.gap.high
        return 0 if low is None or high is None else (low > 0) - (high < 0)


@dataclass(frozen=True)
class JudgeAgreement:
    """In each, `first` is the judge with an expert, and `second` an expert with another."""

    exact: Contrast
    graded: Contrast
    """The mean of 1 − |difference|, which is GDPval's figure."""


def contrast(
    first: Numbers, second: Numbers, *, tasks: Labels, confidence: float = 0.95
) -> Contrast:
    """Each row has two scores from 0 to 1 and counts the same. Intervals are clustered by task."""
    ours = read_scores(first, confidence, second=second, tasks=tasks)
    theirs = read_scores(second, confidence)
    return Contrast(
        share(ours, tasks=tasks, weigh="rows", confidence=confidence),
        share(theirs, tasks=tasks, weigh="rows", confidence=confidence),
        _gap(ours - theirs, tasks, confidence),
    )


def judge_agreement(
    scores: Numbers,
    *,
    tasks: Labels,
    items: Labels | None = None,
    graders: Labels,
    automated: Collection[bool],
    confidence: float = 0.95,
) -> JudgeAgreement:
    """Both agreements on the same items: those that the judge and at least two experts scored.

    `automated` is true in the judge's rows. The other columns are as for `agreement`. Pairs are
    averaged within an item and then the items, so that the two figures weigh every item alike.
    """
    values = read_scores(
        scores, confidence, tasks=tasks, items=items, graders=graders, automated=automated
    )
    group = read_numbers(automated, "automated")
    if not np.isin(group, (0, 1)).all():
        raise Refusal("`automated` must be true or false in every row.")
    is_judge = group == 1
    verdicts = Verdicts.of(values, tasks, items, Clusters(graders).of_grade * 2 + is_judge)
    judge, experts = verdicts.counts(is_judge), verdicts.counts(~is_judge)
    voters = experts.sum(axis=1).round()
    shared = judge.any(axis=1) & (voters > 1)
    if not shared.any():
        return JudgeAgreement(Contrast.unknown(NONE_IN_COMMON), Contrast.unknown(NONE_IN_COMMON))
    judge, experts, voters = judge[shared], experts[shared], voters[shared]
    own = verdicts.own_counts() * (verdicts.by_voter.sums(is_judge) == 0)[:, None]
    item_of_voter = verdicts.by_voter.parents(verdicts.by_item)
    task_of_item = verdicts.task_of_item[shared]
    rows = Rows.of(task_of_item, None, None, "rows")

    def by(credit: Floats) -> Contrast:
        with_judge = _credit(judge, experts, credit) / judge.sum(axis=1) / voters
        with_self = totals(item_of_voter, _credit(own, own, credit), len(shared))[shared]
        among = (_credit(experts, experts, credit) - with_self) / (voters * (voters - 1))
        ours, theirs = np.clip(with_judge, 0, 1), np.clip(among, 0, 1)
        # An item with several experts is worth more than one trial, as in `agreement`.
        return Contrast(
            rows.share(ours, confidence, most=float(voters.sum())),
            rows.share(theirs, confidence, most=float(np.sum(voters - 1))),
            _gap(ours - theirs, task_of_item, confidence),
        )

    gaps = np.abs(verdicts.levels[:, None] - verdicts.levels)
    return JudgeAgreement(exact=by((gaps == 0).astype(np.float64)), graded=by(1 - gaps))


def _gap(differences: Floats, tasks: Labels, confidence: float) -> Interval:
    gap = mean(differences, tasks=tasks, weigh="rows", confidence=confidence)
    if 1 < gap.tasks < FEWEST_FOR_A_GAP:
        reason = f"A gap needs at least {FEWEST_FOR_A_GAP} tasks for an interval."
        return replace(gap, low=None, high=None, reason=reason)
    if gap.low is None or gap.high is None:
        return gap
    return replace(gap, low=max(gap.low, -1), high=min(gap.high, 1))


def _credit(ours: Floats, theirs: Floats, credit: Floats) -> Floats:
    """For each row of two tallies, the total over every pair of one score from each."""
    return np.asarray(np.sum((ours @ credit) * theirs, axis=1))
