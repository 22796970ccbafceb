"""What a grader may still do with an assignment, and why not, in their words."""

from grading.models import Assignment, Guess, Study
from grading.workspace import leases
from grading.workspace.nouns import said_of

# It gives no reason, since any reason could say something of who made the work.
WITHDRAWN = "This pair has been withdrawn, so there is no need to finish it."
RECORDED = "Your verdict on this pair is recorded."


def why_closed(assignment: Assignment, study: Study) -> str:
    """Why no first verdict can be given for this assignment; empty if one can."""
    if assignment.state == Assignment.State.SUBMITTED:
        return said_of(assignment, RECORDED)
    if assignment.state == Assignment.State.HANDED_BACK:
        return said_of(assignment, "You handed this pair back, so it has gone to someone else.")
    if study.state != Study.State.OPEN:
        return "This study has closed, so it takes no more verdicts."
    if barred := leases.why_barred(assignment):
        return said_of(assignment, barred)
    if assignment.state == Assignment.State.LAPSED:
        return said_of(assignment, leases.why_lapsed(assignment))
    return ""


def why_final(assignment: Assignment, study: Study) -> str:
    """Why its verdict can be neither corrected nor followed by a guess; empty if it can."""
    if assignment.state != Assignment.State.SUBMITTED:
        return said_of(assignment, "You have not submitted a verdict on this pair.")
    if study.state != Study.State.OPEN:
        return "This study has closed, so your verdict is final."
    if Guess.objects.filter(assignment=assignment).exists():
        return "You have made your guess, so your verdict is final."
    barred = leases.why_barred(assignment)
    return barred and said_of(assignment, barred)


def why_stop(assignment: Assignment) -> str:
    """Why to type no more on it. A withdrawn pair still takes a verdict that is sent."""
    if assignment.correcting:
        return why_final(assignment, assignment.seat.study)
    unfinished = assignment.state in (Assignment.State.ACTIVE, Assignment.State.LAPSED)
    if unfinished and assignment.seat.is_withdrawn:
        return said_of(assignment, WITHDRAWN)
    return why_closed(assignment, assignment.seat.study)


def owes_guess(assignment: Assignment) -> bool:
    study = assignment.seat.study
    return study.ask_guess and not assignment.correcting and not why_final(assignment, study)


def takes_work(assignment: Assignment) -> bool:
    """Whether time on its page is work: grading, correcting or guessing."""
    return not why_stop(assignment) or owes_guess(assignment)
