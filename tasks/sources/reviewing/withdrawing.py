"""Taking an approved task out of its set, and out of every copy of the set."""

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from tasks.long_writes import import_transaction
from tasks.models import TaskVersion
from tasks.models.task_sets import Withdrawal
from tasks.sources.authoring import sightings
from tasks.sources.authoring.models import Draft
from tasks.sources.authoring.publishing import approved_revision
from tasks.sources.reviewing import procedures
from tasks.sources.reviewing.models import Place, Recall, Round
from tasks.sources.reviewing.moving import leave_review
from tasks.sources.reviewing.studies import studies
from tasks.sources.reviewing.unsent import checked_comment


@import_transaction()
def withdraw(
    *, draft: Draft, comment: str, actor: Person | None, from_open_studies: bool = False
) -> None:
    """It goes back to its author, and returns to the set only by passing every stage again."""
    procedures.locked(draft.task_set_id)
    draft = sightings.locked(draft)
    approved = approved_revision(draft)
    if approved is None or draft.task is None:
        raise Refusal("Only a task that is in the set can be withdrawn.")
    if not (comment := checked_comment(comment, called="The comment")):
        raise Refusal("Tell the author why the task is withdrawn.")
    versions = TaskVersion.objects.filter(task__identity=draft.task.identity)
    ids = list(versions.values_list("pk", flat=True))
    Withdrawal.objects.bulk_create((Withdrawal(version_id=pk) for pk in ids), ignore_conflicts=True)
    Recall.objects.create(round=Round.objects.get(revision=approved), comment=comment)
    # A revision in review may have the same fault, and one approval could bring it back.
    if place := Place.objects.filter(draft=draft).first():
        Recall.objects.create(round=place.round, comment=comment)
        leave_review(place.round)
    Draft.objects.filter(pk=draft.pk).update(state=Draft.State.RETURNED, is_withdrawn=True)
    if from_open_studies:
        studies().exclude(ids, actor)
    audit.record("review.withdrawn", actor=actor, task_set=draft.task_set_id, draft=draft.pk)
