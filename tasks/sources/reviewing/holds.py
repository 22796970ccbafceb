"""Taking a task, so that two do not review it at once, and letting go of it."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from tasks.sources.authoring.kinship import giving_away
from tasks.sources.authoring.models import Draft
from tasks.sources.authoring.sightings import record_sighting
from tasks.sources.reviewing import procedures
from tasks.sources.reviewing.cases import case_of
from tasks.sources.reviewing.models import Hold
from tasks.sources.reviewing.moving import end_hold, give_hold, move_on
from tasks.sources.reviewing.studies import studies

_WHY_ENDED: dict[str, str] = {
    Hold.Ending.HANDED_BACK: "You left this task to another reviewer.",
    Hold.Ending.RELEASED: "An administrator released this task.",
    Hold.Ending.TAKEN_OVER: "Your hold lapsed, and another reviewer took this task.",
    Hold.Ending.MOVED: "This task has moved on without this review.",
}


@transaction.atomic
def take(*, draft: Draft, person: Person) -> Hold:
    """From now on they never grade it. Taking what one holds changes nothing."""
    procedures.locked(draft.task_set_id)
    case = case_of(set_id=draft.task_set_id, draft_id=draft.pk)
    if case and case.hold and case.hold.person_id == person.pk:
        return case.hold
    if not case or not case.is_offered_to(person.pk):
        raise Refusal("That task is not in your queue now. Another reviewer may have taken it.")
    if draft.pk in drafts_being_graded(person):
        raise Refusal("You are grading this task, or one like it. Finish that first, under Grade.")
    record_sighting(person=person, draft=draft)
    audit.record("review.taken", actor=person, task_set=draft.task_set_id, draft=draft.pk)
    return give_hold(case, person.pk)


def drafts_being_graded(person: Person) -> set[int]:
    """Taking one of these would void a pair that they have in hand."""
    drafts = Draft.objects.filter(task__identity__in=studies().tasks_in_hand(person))
    return {pk for draft in drafts for pk in giving_away(draft).values_list("pk", flat=True)}


@transaction.atomic
def hand_back(*, hold: Hold) -> None:
    """What they typed stays theirs, should they take the task again."""
    set_id, draft_id = hold.stage.task_set_id, hold.round.draft_id
    procedures.locked(set_id)
    if Hold.objects.filter(pk=hold.pk, ending="").update(ending=Hold.Ending.HANDED_BACK):
        audit.record("review.handed-back", actor=hold.person, task_set=set_id, draft=draft_id)
        move_on(set_id=set_id, draft_ids=[draft_id], actor=hold.person)


@transaction.atomic
def release(*, draft: Draft, actor: Person | None, holder_id: int | None = None) -> None:
    """`holder_id` is who the administrator saw holding it, so that no newer hold is ended."""
    set_id = draft.task_set_id
    procedures.locked(set_id)
    case = case_of(set_id=set_id, draft_id=draft.pk)
    if not case or not case.open_hold:
        raise Refusal("Nobody holds this task now.")
    person_id = case.open_hold.person_id
    if holder_id not in (None, person_id):
        raise Refusal("Another reviewer has taken this task since, so it was not released.")
    end_hold(case.round, Hold.Ending.RELEASED)
    audit.record("review.released", actor=actor, task_set=set_id, draft=draft.pk, person=person_id)
    move_on(set_id=set_id, draft_ids=[draft.pk], actor=actor)


def why_not_theirs(hold: Hold) -> str:
    """Empty if they can send the review. A hold that has only lapsed is still good for that."""
    if hold.ending:
        return _WHY_ENDED.get(hold.ending, "You have reviewed this task.")
    case = case_of(set_id=hold.stage.task_set_id, draft_id=hold.round.draft_id)
    if not case or not case.may_review(hold.person_id):
        return "You may no longer review this task. Ask an administrator if that is a mistake."
    return ""


def renew(hold: Hold) -> None:
    hours = procedures.procedure_of(hold.stage.task_set_id).hold_hours
    later = timezone.now() + timedelta(hours=hours)
    Hold.objects.filter(pk=hold.pk, ending="").update(expires_at=later)


def forget_unsent_reviews_of(person: Person) -> None:
    """For an erasure. Reviews that they sent stay, under the person's number."""
    Hold.objects.filter(person=person).update(unsent={}, set_aside=[])
    Hold.objects.filter(person=person, ending="").update(ending=Hold.Ending.RELEASED)
