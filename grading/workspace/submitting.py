"""Turning a draft into a judgment."""

from django.db import transaction

from blindgrade.errors import Refusal
from grading.models import Assignment, Judgment, Seat, Study
from grading.workspace.drafts import Draft
from grading.workspace.verdicts import ranks_for

LONGEST_CRITIQUE = 30_000  # so that it fits a cell in Excel
# It gives no reason, since any reason could say something of who made the work.
WITHDRAWN = "This pair has been withdrawn, so there is no need to finish it."


@transaction.atomic
def submit_judgment(*, assignment: Assignment, draft: Draft) -> Judgment:
    """Record a verdict once; a repeated submit returns the first."""
    # Held to the end, so that a submit which races the study's lock counts or is refused.
    study = Study.objects.select_for_update(no_key=True).get(pk=assignment.seat.study_id)
    current = Assignment.objects.select_for_update().get(pk=assignment.pk)
    if current.state == Assignment.State.SUBMITTED:
        return current.judgment
    if obstacle := why_closed(current, study):
        raise Refusal(obstacle)
    _check(draft)
    Assignment.objects.filter(pk=current.pk).update(state=Assignment.State.SUBMITTED)
    Seat.objects.filter(pk=current.seat_id).update(state=Seat.State.FILLED)
    return Judgment.objects.create(
        comparison_id=current.comparison_id,
        grader_id=current.grader_id,
        assignment=current,
        ranks=ranks_for(draft.verdict, assignment.seat.display_order),
        display_order=assignment.seat.display_order,
        critique=draft.critique.strip(),
    )


def why_closed(assignment: Assignment, study: Study) -> str:
    """Why no verdict can be given for this assignment, in a grader's words; empty if one can."""
    if assignment.state == Assignment.State.SUBMITTED:
        return "Your verdict on this pair is recorded."
    if assignment.state == Assignment.State.HANDED_BACK:
        return "You handed this pair back, so it has gone to someone else."
    if assignment.state == Assignment.State.LAPSED:
        return "This pair waited for more than a day, so it has gone to someone else."
    if study.state != Study.State.OPEN:
        return "This study has closed, so it takes no more verdicts."
    return ""


def why_stop(assignment: Assignment) -> str:
    """Why to work no further on it. A withdrawn pair still takes a verdict that is sent."""
    unfinished = assignment.state in (Assignment.State.ACTIVE, Assignment.State.LAPSED)
    if unfinished and assignment.seat.is_withdrawn:
        return WITHDRAWN
    return why_closed(assignment, assignment.seat.study)


def _check(draft: Draft) -> None:
    if not draft.verdict:
        raise Refusal("Choose whether A is better, B is better, or they are equally good.")
    if not draft.critique.strip():
        raise Refusal("Write a critique that explains your verdict.")
    if len(draft.critique) > LONGEST_CRITIQUE:
        raise Refusal(
            f"Your critique has {len(draft.critique):,} characters. "
            f"Shorten it to {LONGEST_CRITIQUE:,}."
        )
