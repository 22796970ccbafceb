"""What is left for one grader, over all of their studies."""

from dataclasses import dataclass

from django.db.models import Q

from accounts.models import Person
from grading.models import Assignment, Enrollment, Seat, Study
from grading.models.readiness import seat_is_ready
from grading.workspace import eligibility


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


def prospects_of(person: Person) -> Prospects:
    enrollments = [one for one in eligibility.open_enrollments(person) if not one.is_excluded]
    available, preparing, is_paused = 0, False, False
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
        ready, unready = _pairs_for(person, enrollment)
        available, preparing = available + ready, preparing or unready
    is_limited = bool(enrollments) and len(quotas) == len(enrollments)
    to_open = Enrollment.objects.filter(
        grader__person=person, study__state=Study.State.DRAFT, exclusion_reason=""
    )
    return Prospects(
        available=available,
        more_to_come=(preparing and not available) or to_open.exists(),
        is_paused=is_paused,
        quota_reached=is_limited and given == quotas,
        quota=sum(quotas) if is_limited else None,
        quota_used=sum(given) if is_limited else 0,
    )


def _pairs_for(person: Person, enrollment: Enrollment) -> tuple[int, bool]:
    """How many are ready and, if none is, whether some are being prepared."""
    seats = eligibility.seats_open_to(person, enrollment, repeats=True).filter(
        Q(state=Seat.State.FREE)
        | Q(pk__in=eligibility.overdue_assignments().values("seat"))
        | Q(pk__in=eligibility.abandoned_assignments().values("seat"))
    )
    unit = eligibility.TASK if enrollment.study.strict else "comparison"
    ready = seats.filter(seat_is_ready(enrollment.study_id)).values(unit).distinct().count()
    ready += len(eligibility.lapsed_pairs_open_to(enrollment))
    left = eligibility.quota_left(enrollment)
    return (ready if left is None else min(ready, left)), not ready and seats.exists()
