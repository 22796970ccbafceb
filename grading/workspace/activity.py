"""Active time, by which graders are paid, and the renewal of their hold on a pair."""

from datetime import datetime

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from grading.models import Assignment, Grader, PracticeAttempt, Study
from grading.models.assignments import Worksheet
from grading.workspace.leases import lease_end
from grading.workspace.stages import takes_work

LONGEST_ACTIVE_GAP_SECONDS = 120


@transaction.atomic
def note_activity(*, assignment: Worksheet) -> None:
    """Count the time since the grader's last sign of work, unless that was too long ago.

    The last sign is looked for on all of their pairs, so no second is counted twice.
    """
    assert isinstance(assignment, Assignment | PracticeAttempt)
    # Signs from two tabs take turns here.
    Grader.objects.select_for_update(no_key=True).get(pk=assignment.grader_id)
    current = type(assignment).objects.select_for_update().get(pk=assignment.pk)
    if not _is_at_work(current):
        return
    now = timezone.now()
    gap = (now - _last_sign_of(assignment.grader_id)).total_seconds()
    if 0 < gap <= LONGEST_ACTIVE_GAP_SECONDS:
        current.active_seconds += gap
    current.last_active_at = now
    changed = ["active_seconds", "last_active_at"]
    if isinstance(current, Assignment) and current.state == Assignment.State.ACTIVE:
        current.lease_expires_at = lease_end(current.seat.study)
        changed.append("lease_expires_at")
    current.save(update_fields=changed)


def _is_at_work(worksheet: Assignment | PracticeAttempt) -> bool:
    if isinstance(worksheet, Assignment):
        return takes_work(worksheet)
    return worksheet.finished_at is None and worksheet.pair.study.state == Study.State.OPEN


def _last_sign_of(grader_id: int) -> datetime:
    signs = (
        model.objects.filter(grader_id=grader_id).aggregate(last=Max("last_active_at"))["last"]
        for model in (Assignment, PracticeAttempt)
    )
    last: datetime = max(filter(None, signs))
    return last
