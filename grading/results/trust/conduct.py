"""How each judge's work went: what it could not grade, its order flips and its cost."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from blindgrade import stats
from grading.autograder.models import Judge
from grading.autograder.verdicts import INCONSISTENT
from grading.results.loading.reading import gather
from grading.results.trust.assessments import Assessments
from grading.results.trust.families import own_families
from grading.results.trust.verdicts import Trust
from tasks.inference.spend import Spend, dollars

NO_FLIPS = f"No imported tie is marked “{INCONSISTENT}”, so order flips are not known."
NO_RECORDS = "Its votes were imported, so its cost and what it could not grade are not known."


@dataclass(frozen=True)
class Work:
    """Counts of comparisons, for a judge that ran here."""

    ungradable: int
    failed: int
    pending: int
    cut: int
    """Judged with a part of some file left out."""
    flagged: int
    """With a deliverable that seems to address the judge."""
    spend: Spend
    cost_each: Decimal | None
    """The whole cost, failures included, over the number of verdicts."""
    median_seconds: float | None

    @property
    def cost_each_in_words(self) -> str:
        return "" if self.cost_each is None else dollars(self.cost_each)


@dataclass(frozen=True)
class Conduct:
    name: str
    is_outdated: bool
    judged: int
    flips: int | None
    flip_rate: stats.Interval
    own_family: list[str]
    """The study's systems that seem to be of the judge's own family."""
    work: Work | None

    @property
    def note(self) -> str:
        about_cost = self.work.spend.caveats if self.work else [NO_RECORDS]
        about_flips = self.flip_rate.reason if self.judged else "It has given no verdict yet."
        return " ".join(filter(None, [*about_cost, about_flips]))


def conduct_of(trust: Trust) -> list[Conduct]:
    """Also of a judge that has no verdict yet."""
    results, assessments = trust.automated, trust.assessments
    judgments, kin = results.judgments, own_families(trust)
    names = {one.grader_id: one.name for one in results.counted_judges}
    outdated = {one.grader_id for one in results.counted_judges if one.is_outdated}
    ran_here = np.unique(assessments.grader_id).tolist()
    names |= dict(Judge.objects.filter(grader__in=ran_here).values_list("grader", "grader__name"))
    marked = gather(results.standing.filter(tie_kind=INCONSISTENT), "pk").integers(0)
    is_flip = np.isin(judgments.ids, marked)

    def conduct(pk: int) -> Conduct:
        own = judgments.grader_id == pk
        flips = int(is_flip[own].sum())
        is_known = bool(flips) or pk in ran_here
        rate = stats.share(is_flip[own] * 1.0, tasks=judgments.task_id[own], weigh="rows")
        return Conduct(
            name=names[pk],
            is_outdated=pk in outdated,
            judged=int(own.sum()),
            flips=flips if is_known else None,
            flip_rate=rate if is_known else stats.Interval(None, reason=NO_FLIPS),
            own_family=kin.get(pk, []),
            work=_work(assessments, pk) if pk in ran_here else None,
        )

    return sorted(map(conduct, names), key=lambda one: (one.name.casefold(), one.name))


def _work(assessments: Assessments, grader_id: int) -> Work:
    own = assessments.by([grader_id])
    spend, seconds = assessments.spend_of(grader_id), assessments.seconds_of(grader_id)
    judged = int(assessments.is_judged[own].sum())
    return Work(
        ungradable=int(assessments.is_ungradable[own].sum()),
        failed=int(assessments.is_failed[own].sum()),
        pending=int(assessments.is_pending[own].sum()),
        cut=int(assessments.is_cut[own].sum()),
        flagged=int(assessments.is_flagged[own].sum()),
        spend=spend,
        cost_each=spend.cost / judged if judged and spend.cost is not None else None,
        median_seconds=float(np.median(seconds)) if seconds.size else None,
    )
