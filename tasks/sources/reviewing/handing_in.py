"""A draft goes into review, and an administrator takes one out."""

from django.db import transaction

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from tasks.sources.authoring import sightings
from tasks.sources.authoring.access import require_open
from tasks.sources.authoring.models import Draft
from tasks.sources.authoring.revisions import freeze
from tasks.sources.reviewing import procedures
from tasks.sources.reviewing.content.parts import fingerprint_of
from tasks.sources.reviewing.models import Place, Recall, Round
from tasks.sources.reviewing.moving import leave_review, move_on
from tasks.sources.reviewing.screening import queue_screening
from tasks.sources.reviewing.stages import stages_of
from tasks.sources.reviewing.unsent import LONGEST_COMMENT, MOST_CHARACTERS, checked_comment


@transaction.atomic
def hand_in(*, draft: Draft, reply: str = "") -> Round:
    """The author's own act. A repeat returns the first round."""
    set_id, reply = draft.task_set_id, checked_comment(reply, called="Your reply")
    procedure = procedures.locked(set_id)
    place = Place.objects.filter(draft=draft).first()
    if place and reply in ("", place.round.reply):
        return place.round
    require_open(sightings.locked(draft))
    revision = freeze(draft=draft)
    round = Round.objects.create(
        draft=draft,
        revision=revision,
        number=revision.number,
        occupation=revision.occupation,
        fingerprint=fingerprint_of(revision),
        reply=reply,
    )
    Place.objects.create(draft=draft, round=round, stage=stages_of(set_id)[0])
    audit.record(
        "review.handed-in", actor=draft.author, task_set=set_id, draft=draft.pk, round=round.number
    )
    # With no actor: it is published here only if every stage has approved this very content.
    if not move_on(set_id=set_id, draft_ids=[draft.pk], actor=None, are_new=True):
        queue_screening(procedure=procedure, round=round)
    return round


def keep_reply(*, draft: Draft, reply: str) -> bool:
    """As typed so far. False once the draft has left its author's hands."""
    if len(reply) > MOST_CHARACTERS:
        raise Refusal(f"Your reply is too long to save. Cut it to {LONGEST_COMMENT:,} characters.")
    editable = (Draft.State.WRITING, Draft.State.RETURNED)
    return bool(Draft.objects.filter(pk=draft.pk, state__in=editable).update(reply=reply))


@transaction.atomic
def recall(*, draft: Draft, comment: str, actor: Person | None) -> None:
    """Give a task back to its author: one that is in review, or was rejected by mistake."""
    procedures.locked(draft.task_set_id)
    state = sightings.locked(draft).state
    round = Round.objects.filter(draft=draft).last()
    if not round or state not in (Draft.State.IN_REVIEW, Draft.State.REJECTED):
        raise Refusal(
            "Only a task that is in review or rejected can be given back to its author. "
            "One that is approved can be withdrawn."
        )
    if not (comment := checked_comment(comment, called="The comment")):
        raise Refusal("Tell the author why the task comes back.")
    Recall.objects.create(round=round, comment=comment)
    leave_review(round, to=Draft.State.RETURNED)
    audit.record("review.recalled", actor=actor, task_set=draft.task_set_id, draft=draft.pk)
