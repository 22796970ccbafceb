"""What is left for one grader, over all of their studies."""

from dataclasses import dataclass

from django.db.models import QuerySet

from accounts.models import Person
from grading.models import Assignment, Enrollment, Study
from grading.workspace import eligibility
from grading.workspace.queues import Queues
from tasks.prepared import prepared


@dataclass(frozen=True)
class Prospects:
    available: int
    """Pairs that they could be given now, within their quota, besides the one in hand."""
    more_to_come: bool
    """Some pairs are being prepared, or a study is yet to open."""
    is_paused: bool
    """A study in which they may still grade is paused. Another may have pairs available."""
    quota_reached: bool
    """In every open study of theirs."""
    quota: int | None
    """Over their open studies. None if one of those sets them no limit."""
    quota_used: int = 0
    """The verdicts that count towards `quota`, which leaves out locked studies."""
    may_be_more: bool = False
    """Counting stopped early, so `available` is the least that there are."""


def prospects_of(person: Person) -> Prospects:
    enrollments = [one for one in eligibility.open_enrollments(person) if not one.is_excluded]
    available, preparing, is_paused, may_be_more = 0, False, False, False
    quotas, given = [], []
    for enrollment in enrollments:
        if (quota := enrollment.quota_in_force) is not None:
            own = eligibility.assignments_of(enrollment)
            quotas.append(quota)
            given.append(min(own.filter(state=Assignment.State.SUBMITTED).count(), quota))
            if given[-1] == quota:
                continue
        if enrollment.study.is_paused:
            is_paused = True
            continue
        ready, has_more, unready = _pairs_for(enrollment)
        may_be_more = may_be_more or has_more
        available, preparing = available + ready, preparing or unready
    is_limited = bool(enrollments) and len(quotas) == len(enrollments)
    return Prospects(
        available=available,
        more_to_come=(preparing and not available) or bool(_a_study_to_open(person.pk)),
        is_paused=is_paused,
        quota_reached=is_limited and given == quotas,
        quota=sum(quotas) if is_limited else None,
        quota_used=sum(given) if is_limited else 0,
        may_be_more=may_be_more,
    )


def _pairs_for(enrollment: Enrollment) -> tuple[int, bool, bool]:
    """How many are ready, whether there may be more, and whether the only ones are unready."""
    queues = Queues(enrollment)
    offers, has_more = queues.some_free()
    if not has_more:
        offers += queues.within_reach()
    ready = len({one.task if enrollment.study.strict else one.comparison_id for one in offers})
    ready += len(eligibility.lapsed_pairs_open_to(enrollment))
    if not ready:
        return 0, False, bool(queues.some_free(ready=False)[0] or queues.within_reach(ready=False))
    left = eligibility.quota_left(enrollment)
    return (left, False, False) if left is not None and left <= ready else (ready, has_more, False)


@prepared
def _a_study_to_open(person: int) -> QuerySet[Enrollment, int]:
    waiting = Enrollment.objects.filter(
        grader__person=person, study__state=Study.State.DRAFT, exclusion_reason=""
    )
    return waiting.values_list("pk", flat=True)[:1]
