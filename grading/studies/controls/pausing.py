from django.db import transaction

from accounts import audit
from accounts.models import Person
from grading.models import Assignment, Study
from grading.studies.controls.access import hold_open
from grading.workspace.leases import lease_end


@transaction.atomic
def pause_study(*, study: Study, actor: Person | None = None) -> None:
    """Give out no more seats. Pairs in hand can be finished, and none lapses."""
    study = hold_open(study)
    if not study.is_paused:
        study.is_paused = True
        study.save(update_fields=["is_paused"])
        audit.record("study.paused", actor=actor, study=study.pk)


@transaction.atomic
def resume_study(*, study: Study, actor: Person | None = None) -> None:
    """Pairs in hand get a whole new lease, since their graders may have waited for this."""
    study = hold_open(study)
    if study.is_paused:
        study.is_paused = False
        study.save(update_fields=["is_paused"])
        in_hand = Assignment.objects.filter(seat__study=study, state=Assignment.State.ACTIVE)
        in_hand.update(lease_expires_at=lease_end(study))
        audit.record("study.resumed", actor=actor, study=study.pk)
