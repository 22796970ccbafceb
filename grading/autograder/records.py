"""A study's assessments with what each cost. Costs are the ledger's, which follow its prices."""

from dataclasses import dataclass

from django.db.models import Sum

from grading.autograder.models import Assessment
from grading.models import Study
from tasks.inference.models import Call
from tasks.inference.spend import Spend, spend_by


@dataclass(frozen=True)
class Record:
    assessment: Assessment
    """With its `job` and `judge.grader` at hand."""
    spend: Spend
    seconds: float
    """Spent waiting for the model, in both orders and all retries."""


def records_of(study: Study) -> list[Record]:
    assessments = Assessment.objects.filter(judge__study=study)
    calls = Call.objects.filter(conversation__item__in=assessments.values("item"))
    spends = spend_by("conversation__item", calls)
    by_item = calls.values("conversation__item").annotate(total=Sum("event__seconds", default=0.0))
    seconds = {row["conversation__item"]: row["total"] for row in by_item}
    return [
        Record(one, spends.get(one.item_id, Spend()), seconds.get(one.item_id, 0.0))
        for one in assessments.select_related("job", "judge__grader").order_by("pk")
    ]
