"""Giving seats to graders, and taking them back.

A seat is given only under its study's lock, which submitting, pausing, excluding and locking also
take. So none of those can come between a check here and the write that follows it.
"""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.http import Http404
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import Assignment, Enrollment, Seat, Study
from grading.models.readiness import seat_is_ready
from grading.workspace import eligibility
from grading.workspace.eligibility import open_enrollments as open_enrollments
from grading.workspace.eligibility import overdue_assignments as overdue_assignments
from grading.workspace.eligibility import seats_open_to as seats_open_to
from grading.workspace.eligibility import why_barred as why_barred
from grading.workspace.nouns import said_of
from grading.workspace.prospects import Prospects as Prospects
from grading.workspace.prospects import prospects_of as prospects_of
from tasks.models import Conflict

LEASE = timedelta(hours=24)  # the default; `lease_end` knows a study's own
LONGEST_EXIT_DETAILS = 2_000


def lease_end(study: Study) -> datetime:
    """When a pair that is worked on now becomes overdue."""
    return timezone.now() + timedelta(hours=study.lease_hours)


def own_assignment(person: Person, token: str) -> Assignment:
    """The only way to fetch an assignment by its token. Another grader's does not exist."""
    assignment = (
        Assignment.objects.select_related(
            "seat__study__task_set", "comparison__version__occupation"
        )
        .filter(token=token, grader__person=person)
        .first()
    )
    if assignment is None:
        raise Http404
    return assignment


def assignment_in_hand(person: Person) -> Assignment | None:
    """The one last worked on, since a pair that lapsed or was withdrawn can come back."""
    active = Assignment.objects.filter(grader__person=person, state=Assignment.State.ACTIVE)
    wanted = active.filter(seat__study__state=Study.State.OPEN, seat__is_withdrawn=False)
    return wanted.filter(~eligibility.is_barred()).order_by("-last_active_at").first()


def last_pair_was_withdrawn(person: Person) -> bool:
    own = Assignment.objects.filter(grader__person=person).order_by("-pk")
    return own.values_list("state", "seat__is_withdrawn").first() == (Assignment.State.ACTIVE, True)


@transaction.atomic
def claim_next(*, person: Person) -> Assignment | None:
    """The pair in hand, or else a new one: unseen tasks first, then by the seats' priority."""
    # A double click waits here too, and then finds the first click's pair.
    study_ids = lock_open_studies_of(person)
    if in_hand := assignment_in_hand(person):
        return in_hand
    take_back(eligibility.abandoned_assignments().filter(seat__study__in=study_ids))
    enrollments = [
        one
        for one in open_enrollments(person)
        if one.study_id in study_ids
        and not (one.study.is_paused or one.is_excluded)
        and eligibility.quota_left(one) != 0
    ]
    if assignment := _take_new_pair(person, enrollments, overdue=False):
        return assignment
    # A released pair is meant for someone else, so it returns only to a grader with no other.
    for enrollment in enrollments:
        for lapsed in eligibility.lapsed_pairs_open_to(enrollment):
            if _bring_back(lapsed, enrollment):
                return lapsed
    # An overdue seat is the last resort, since its holder may be half-way through the work.
    return _take_new_pair(person, enrollments, overdue=True)


def resume_if_free(*, assignment: Assignment, to_submit: bool) -> None:
    """Give a lapsed assignment its seat back, if that is free and the grader may still have it.

    A seat that nobody would now be given comes back only for a verdict that is already written.
    """
    if assignment.state != Assignment.State.LAPSED:
        return
    with transaction.atomic():
        study = Study.objects.select_for_update(no_key=True).get(pk=assignment.seat.study_id)
        assignment.state = Assignment.objects.select_for_update().get(pk=assignment.pk).state
        if assignment.state != Assignment.State.LAPSED or study.state != Study.State.OPEN:
            return
        servable = Seat.objects.filter(seat_is_ready(study.pk), is_withdrawn=False)
        if not to_submit and (
            study.is_paused or not servable.filter(pk=assignment.seat_id).exists()
        ):
            return
        enrollment = study.enrollments.filter(grader_id=assignment.grader_id).first()
        if (
            enrollment
            and not why_barred(assignment)
            and eligibility.quota_left(enrollment) != 0
            and not (study.strict and eligibility.other_sightings(assignment))
        ):
            _bring_back(assignment, enrollment)


def why_lapsed(assignment: Assignment) -> str:
    """Why a lapsed pair did not come back, in a grader's words."""
    study = assignment.seat.study
    if not Seat.objects.filter(pk=assignment.seat_id, state=Seat.State.FREE).exists():
        return "This pair was not finished in time, so it has gone to someone else."
    if study.state != Study.State.OPEN:
        return "This study has closed, so it takes no more verdicts."
    if study.is_paused:
        return "Grading is paused for now. Open this pair again when it resumes."
    enrollment = study.enrollments.filter(grader_id=assignment.grader_id).first()
    if enrollment and eligibility.quota_left(enrollment) == 0:
        return "You have taken as many pairs as you were asked to grade, so this one cannot count."
    return eligibility.BARRED


@transaction.atomic
def hand_back(*, assignment: Assignment, person: Person, reason: str, details: str = "") -> None:
    """Free the seat with no verdict. The draft is kept."""
    if reason not in Assignment.Exit.values:
        raise Refusal(said_of(assignment, "Choose why you cannot grade this pair."))
    details = details.replace("\r\n", "\n").replace("\x00", "").strip()
    if len(details) > LONGEST_EXIT_DETAILS:
        raise Refusal(
            f"Your explanation has {len(details):,} characters. "
            f"Shorten it to {LONGEST_EXIT_DETAILS:,}."
        )
    study = Study.objects.select_for_update(no_key=True).get(pk=assignment.seat.study_id)
    current = Assignment.objects.select_for_update().get(pk=assignment.pk)
    if current.state == Assignment.State.HANDED_BACK:
        return
    if current.state == Assignment.State.SUBMITTED:
        cause = "This pair is no longer in your hands, so it cannot be handed back."
        raise Refusal(said_of(assignment, cause))
    if study.state != Study.State.OPEN:
        cause = "This study has closed, so there is no need to hand the pair back."
        raise Refusal(said_of(assignment, cause))
    # A lapsed pair's seat may be another's by now, but the grader's reason still binds.
    if current.state == Assignment.State.ACTIVE:
        Seat.objects.filter(pk=assignment.seat_id).update(state=Seat.State.FREE)
    current.state = Assignment.State.HANDED_BACK
    current.exit_reason, current.exit_details = reason, details
    current.save(update_fields=["state", "exit_reason", "exit_details"])
    if reason != Assignment.Exit.WONT_OPEN:
        Conflict.objects.get_or_create(person=person, task_id=assignment.comparison.version.task_id)
    audit.record("assignment.handed-back", actor=person, assignment=assignment.pk, reason=reason)


def take_back(assignments: QuerySet[Assignment]) -> int:
    """Free the seats of those in hand, and count them. The caller holds their studies' locks."""
    in_hand = assignments.filter(state=Assignment.State.ACTIVE).order_by("pk")
    seats = dict(in_hand.select_for_update(of=["self"]).values_list("pk", "seat_id"))
    if seats:
        Assignment.objects.filter(pk__in=seats).update(state=Assignment.State.LAPSED)
        Seat.objects.filter(pk__in=seats.values()).update(state=Seat.State.FREE)
    return len(seats)


@transaction.atomic
def free_abandoned_seats(*, person: Person) -> int:
    """After a deactivation or a new conflict, so that counts are right before the next claim."""
    study_ids = lock_open_studies_of(person)
    abandoned = eligibility.abandoned_assignments().filter(grader__person=person)
    return take_back(abandoned.filter(seat__study__in=study_ids))


def lock_open_studies_of(person: Person) -> list[int]:
    """Their ids. The locks last to the end of the caller's transaction."""
    enrolled = Enrollment.objects.filter(grader__person=person).values("study")
    # SQLite has no row locks, but there the whole transaction holds the one write lock.
    studies = Study.objects.filter(pk__in=enrolled, state=Study.State.OPEN).order_by("pk")
    return list(studies.select_for_update(no_key=True).values_list("pk", flat=True))


def _take_new_pair(
    person: Person, enrollments: list[Enrollment], *, overdue: bool
) -> Assignment | None:
    take_seat = _take_overdue_seat if overdue else _take_free_seat
    for repeats in (False, True):
        for enrollment in enrollments:
            seats = seats_open_to(person, enrollment, repeats=repeats)
            if seat := take_seat(seats.filter(seat_is_ready(enrollment.study_id))):
                return _assign(seat, enrollment)
    return None


def _take_free_seat(seats: QuerySet[Seat]) -> Seat | None:
    free = seats.filter(state=Seat.State.FREE).select_related("comparison__version__task")
    seat = free.order_by("priority").first()
    if seat:
        Seat.objects.filter(pk=seat.pk).update(state=Seat.State.TAKEN)
    return seat


def _take_overdue_seat(seats: QuerySet[Seat]) -> Seat | None:
    # One whose row is locked is being saved, so its grader is back.
    overdue = (
        overdue_assignments()
        .filter(seat__in=seats.filter(state=Seat.State.TAKEN))
        .select_for_update(skip_locked=True, of=["self"])
        .order_by("lease_expires_at")
        .first()
    )
    if overdue is None:
        return None
    Assignment.objects.filter(pk=overdue.pk).update(state=Assignment.State.LAPSED)
    return overdue.seat


def _assign(seat: Seat, enrollment: Enrollment) -> Assignment:
    _give_up_withdrawn_pairs(enrollment)
    task = seat.comparison.version.task.identity
    if seen := eligibility.sightings(enrollment.grader_id, task):
        # A withdrawn pair on this task can come back, and would then be no first look.
        Assignment.objects.filter(
            grader_id=enrollment.grader_id,
            state=Assignment.State.ACTIVE,
            seat__study__state=Study.State.OPEN,
            **{eligibility.TASK: task},
        ).update(exposure=F("exposure") + 1)
    return Assignment.objects.create(
        seat=seat,
        comparison=seat.comparison,
        grader_id=enrollment.grader_id,
        exposure=seen + 1,
        lease_expires_at=lease_end(enrollment.study),
    )


def _bring_back(assignment: Assignment, enrollment: Enrollment) -> bool:
    seat = Seat.objects.filter(pk=assignment.seat_id, state=Seat.State.FREE)
    if not seat.update(state=Seat.State.TAKEN):
        return False
    _give_up_withdrawn_pairs(enrollment)
    assignment.state = Assignment.State.ACTIVE
    assignment.lease_expires_at = lease_end(enrollment.study)
    # If they have met the task again meanwhile, this verdict is no longer from a first look.
    assignment.exposure = eligibility.other_sightings(assignment) + 1
    assignment.save(update_fields=["state", "lease_expires_at", "exposure"])
    return True


def _give_up_withdrawn_pairs(enrollment: Enrollment) -> None:
    """They use none of a quota, so they must pass its check again if they are to come back."""
    if enrollment.quota_in_force is not None:
        take_back(eligibility.assignments_of(enrollment).filter(seat__is_withdrawn=True))
