"""The work given to the judges that ran here, as columns. Imported votes have none."""

import json
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet, Sum
from django.db.models.functions import Length

from blindgrade.stats.clusters import Floats, Integers, Mask
from grading.autograder.models import Assessment
from grading.results.loading.reading import NONE, gather, locate, or_none
from tasks.inference.models import Call
from tasks.inference.spend import Spend, spend_of
from tasks.models import Job


@dataclass(frozen=True)
class Assessments:
    """A row for each, in no order."""

    stored: QuerySet[Assessment]
    grader_id: Integers
    comparison_id: Integers
    is_judged: Mask
    is_ungradable: Mask
    is_failed: Mask
    is_cut: Mask
    is_flagged: Mask
    lengths: list[str]
    """As JSON, since few of them need be parsed."""

    @property
    def is_pending(self) -> Mask:
        return ~(self.is_judged | self.is_ungradable | self.is_failed)

    def by(self, grader_ids: Collection[int]) -> Mask:
        return np.isin(self.grader_id, list(grader_ids))

    def spend_of(self, grader_id: int) -> Spend:
        return spend_of(_calls_for(self.stored.filter(judge__grader=grader_id)))

    def seconds_of(self, grader_id: int) -> Floats:
        """For each verdict, the wait for the model in both orders and all retries."""
        judged = self.stored.filter(judge__grader=grader_id).exclude(judgment=None)
        by_item = _calls_for(judged).values("conversation__item")
        totals = by_item.annotate(seconds=Sum("event__seconds", default=0.0))
        return gather(totals, "conversation__item", "seconds").floats(1)

    def characters(self, comparison_ids: Integers, *, widest: int) -> Floats:
        """For these sorted comparisons, each position's text before any cut. 0 is not known."""
        rows, is_ours = locate(self.comparison_id, comparison_ids)
        read = np.flatnonzero(is_ours & self.is_judged)
        # Every judge is given the same files, so the first one's count will do.
        read = read[np.argsort(self.grader_id[read], kind="stable")]
        read = read[np.unique(rows[read], return_index=True)[1]]
        found = np.zeros((len(comparison_ids), widest))
        parsed = json.loads(f"[{','.join(self.lengths[at] for at in read.tolist())}]")
        for row, sides in zip(rows[read].tolist(), parsed, strict=True):
            found[row, : len(sides)] = [side["full_characters"] for side in sides]
        return found


def load_assessments(stored: QuerySet[Assessment]) -> Assessments:
    found = gather(
        stored,
        "judge__grader",
        "comparison",
        or_none("judgment"),
        Length("why_ungradable"),
        "job__state",
        "left_out",
        "addresses_judge",
        "lengths",
    )
    is_judged, is_ungradable = found.integers(2) != NONE, found.integers(3) > 0
    states, state = found.distinct(4)
    cuts, cut = found.parsed(5)
    passages, passage = found.parsed(6)
    has_failed = np.array([one == Job.State.FAILED for one in states], np.bool_)
    # A page's picture may go, since its words are given.
    lost_text = [any(file["characters"] or file["unperceived"] for file in one) for one in cuts]
    return Assessments(
        stored=stored,
        grader_id=found.integers(0),
        comparison_id=found.integers(1),
        is_judged=is_judged,
        is_ungradable=is_ungradable,
        is_failed=has_failed[state] & ~is_judged & ~is_ungradable,
        is_cut=np.array(lost_text, np.bool_)[cut] & is_judged,
        is_flagged=np.array([any(one) for one in passages], np.bool_)[passage],
        lengths=found.lines(7),
    )


def _calls_for(assessments: QuerySet[Assessment]) -> QuerySet[Call]:
    return Call.objects.filter(conversation__item__in=assessments.values("item"))
