"""Active time, by which graders are paid, and the renewal of their hold on a pair."""

from datetime import timedelta
from typing import Any, TypeVar, cast

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from grading.models import Assignment, PracticeAttempt, Study
from grading.models.assignments import Worksheet
from grading.workspace.leases import lease_end
from grading.workspace.locks import lock_grader
from grading.workspace.stages import takes_work
from tasks.prepared import prepared, save_fields

LONGEST_ACTIVE_GAP_SECONDS = 120
_A_MOMENT = timedelta(seconds=1)

AnyWorksheet = TypeVar("AnyWorksheet", bound=Worksheet)


@transaction.atomic(savepoint=False)
def note_activity(*, assignment: AnyWorksheet) -> AnyWorksheet:
    """Count the time since the grader's last sign of work, unless that was too long ago.

    The last sign is looked for on all of their pairs, so no second is counted twice. It gives the
    worksheet as it now is, locked to the end of the caller's transaction.
    """
    assert isinstance(assignment, Assignment | PracticeAttempt)
    # Signs from two tabs take turns here.
    lock_grader(assignment.grader_id)
    (current,) = _with_last_signs(assignment.pk, isinstance(assignment, Assignment))
    _count_time(current)
    return cast(AnyWorksheet, current)


def was_just_noted(assignment: Assignment) -> bool:
    """As when its page follows the claim. The next sign will count the moment in between."""
    since = timezone.now() - assignment.last_active_at
    to_renew = lease_end(assignment.seat.study) - assignment.lease_expires_at
    return max(abs(since), abs(to_renew)) < _A_MOMENT


@prepared
def _with_last_signs(pk: int, is_assignment: bool) -> QuerySet[Any]:
    kind = Assignment if is_assignment else PracticeAttempt
    return (
        kind.objects.select_for_update(of=["self"])
        .select_related("seat__study" if is_assignment else "pair__study")
        .annotate(in_grading=_last_sign(Assignment), in_practice=_last_sign(PracticeAttempt))
        .filter(pk=pk)
    )


def _count_time(current: Any) -> None:
    if not _is_at_work(current):
        return
    now = timezone.now()
    gap = (now - max(filter(None, [current.in_grading, current.in_practice]))).total_seconds()
    if 0 < gap <= LONGEST_ACTIVE_GAP_SECONDS:
        current.active_seconds += gap
    current.last_active_at = now
    changed = ["active_seconds", "last_active_at"]
    if isinstance(current, Assignment) and current.state == Assignment.State.ACTIVE:
        current.lease_expires_at = lease_end(current.seat.study)
        changed.append("lease_expires_at")
    save_fields(current, changed)


def _is_at_work(worksheet: Assignment | PracticeAttempt) -> bool:
    if isinstance(worksheet, Assignment):
        return takes_work(worksheet)
    return worksheet.finished_at is None and worksheet.pair.study.state == Study.State.OPEN


def _last_sign(kind: type[Assignment] | type[PracticeAttempt]) -> Subquery:
    own = kind.objects.filter(grader=OuterRef("grader")).order_by("-last_active_at")
    return Subquery(own.values("last_active_at")[:1])
