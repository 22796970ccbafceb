"""How each judge's work went: what it could not grade, its order flips and its cost."""

from collections import defaultdict
from dataclasses import astuple, dataclass
from decimal import Decimal
from statistics import median

import numpy as np

from blindgrade import stats
from grading.autograder.records import Record
from grading.autograder.verdicts import INCONSISTENT
from grading.results.trust.families import own_families
from grading.results.trust.verdicts import Trust
from grading.studies.autograding.tallies import MARKS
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
        return " ".join(filter(None, ["" if self.work else NO_RECORDS, self.flip_rate.reason]))


def conduct_of(trust: Trust) -> list[Conduct]:
    """Also of a judge that has no verdict yet."""
    results, records = trust.automated, defaultdict(list)
    judgments, kin = results.judgments, own_families(trust)
    names = {one.grader_id: one.name for one in results.counted_judges}
    outdated = {one.grader_id for one in results.counted_judges if one.is_outdated}
    for record in trust.records:
        grader = record.assessment.judge.grader
        records[grader.pk].append(record)
        names[grader.pk] = grader.pseudonym
    marked = list(results.standing.filter(tie_kind=INCONSISTENT).values_list("pk", flat=True))
    is_flip = np.isin(judgments.ids, marked)

    def conduct(pk: int) -> Conduct:
        own = judgments.grader_id == pk
        flips = int(is_flip[own].sum())
        is_known = bool(flips) or pk in records
        rate = stats.share(is_flip[own] * 1.0, tasks=judgments.task_id[own], weigh="rows")
        return Conduct(
            name=names[pk],
            is_outdated=pk in outdated,
            judged=int(own.sum()),
            flips=flips if is_known else None,
            flip_rate=rate if is_known else stats.Interval(None, reason=NO_FLIPS),
            own_family=kin.get(pk, []),
            work=_work(records[pk]) if pk in records else None,
        )

    return sorted(map(conduct, names), key=lambda one: (one.name.casefold(), one.name))


def _work(records: list[Record]) -> Work:
    counts = {
        key: sum(holds(one.assessment) for one in records) for key, (_, holds) in MARKS.items()
    }
    judged = [one for one in records if one.assessment.judgment_id]
    spend = Spend(*map(sum, zip(*(astuple(one.spend) for one in records), strict=True)))
    return Work(
        ungradable=counts["ungradable"],
        failed=counts["failed"],
        pending=counts["pending"],
        cut=counts["cut"],
        flagged=counts["flagged"],
        spend=spend,
        cost_each=spend.cost / len(judged) if judged and spend.cost is not None else None,
        median_seconds=median(one.seconds for one in judged) if judged else None,
    )
