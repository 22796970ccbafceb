"""Putting tasks in the stage that they are due in. The caller holds the procedure's lock."""

from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from accounts.models import Person
from tasks.sources.authoring.models import Draft
from tasks.sources.authoring.publishing import publish
from tasks.sources.reviewing.cases import Case, cases_in
from tasks.sources.reviewing.models import Hold, Place, Round


def move_on(
    *,
    set_id: int,
    actor: Person | None,
    draft_ids: Collection[int] | None = None,
    are_new: bool = False,
) -> int:
    """Returns how many were published. A task stays with a reviewer who may still finish it."""
    published = 0
    for case in cases_in([set_id], draft_ids=draft_ids):
        if case.hold:
            continue
        if not (ahead := case.stages_to_pass):
            leave_review(case.round)
            publish(revision=case.round.revision, actor=actor)
            published += 1
        elif are_new or ahead[0] != case.stage.pk:
            _enter(replace(case, stage=case.panel.stages[ahead[0]], open_hold=None))
    return published


def _enter(case: Case) -> None:
    end_hold(case.round, Hold.Ending.MOVED)
    Place.objects.filter(round=case.round).update(stage=case.stage, since=timezone.now())
    # Whoever knows the task has only the changes to read, and has already given up grading it.
    word = case.last_words.get(case.stage.pk)
    if word and case.is_offered_to(word.reviewer_id):
        give_hold(case, word.reviewer_id)


def give_hold(case: Case, person_id: int) -> Hold:
    end_hold(case.round, Hold.Ending.TAKEN_OVER)
    expires_at = timezone.now() + timedelta(hours=case.panel.procedure.hold_hours)
    return Hold.objects.update_or_create(
        round=case.round,
        stage=case.stage,
        person_id=person_id,
        defaults={"ending": "", "expires_at": expires_at},
    )[0]


def end_hold(round: Round, ending: Hold.Ending) -> None:
    Hold.objects.filter(round=round, ending="").update(ending=ending)


def leave_review(round: Round, *, to: Draft.State | None = None) -> None:
    end_hold(round, Hold.Ending.MOVED)
    Place.objects.filter(round=round).delete()
    if to:
        Draft.objects.filter(pk=round.draft_id).update(state=to)
