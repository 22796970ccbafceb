"""Giving seats to graders, and taking them back."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import Assignment, Enrollment, Grader, Seat, Study
from grading.models.readiness import seat_is_ready
from tasks.models import Conflict

LEASE = timedelta(hours=24)
_TASK = "comparison__version__task__identity"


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
    return wanted.order_by("-last_active_at").first()


def last_pair_was_withdrawn(person: Person) -> bool:
    own = Assignment.objects.filter(grader__person=person).order_by("-pk")
    return own.values_list("state", "seat__is_withdrawn").first() == (Assignment.State.ACTIVE, True)


def open_enrollments(person: Person) -> list[Enrollment]:
    return list(
        Enrollment.objects.filter(grader__person=person, study__state=Study.State.OPEN)
        .select_related("study")
        .prefetch_related("occupations")
        .order_by("study__opened_at")
    )


def seats_open_to(person: Person, enrollment: Enrollment, *, repeats: bool) -> QuerySet[Seat]:
    """The study's seats that this person may be given, in any state and prepared or not."""
    earlier = Assignment.objects.filter(grader_id=enrollment.grader_id)
    conflicts = Conflict.objects.filter(person=person)
    seats = (
        Seat.objects.filter(study_id=enrollment.study_id, is_withdrawn=False)
        .exclude(**{f"{_TASK}__in": conflicts.values("task__identity")})
        .exclude(comparison__in=earlier.values("comparison"))
    )
    if enrollment.study.strict or not repeats:
        seats = seats.exclude(**{f"{_TASK}__in": earlier.values(_TASK)})
    if not enrollment.any_occupation:
        seats = seats.filter(
            Q(comparison__version__occupation__in=list(enrollment.occupations.all()))
            | Q(comparison__version__occupation=None)
        )
    return seats


def overdue_assignments() -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        state=Assignment.State.ACTIVE, lease_expires_at__lt=timezone.now()
    )


@transaction.atomic
def claim_next(*, person: Person) -> Assignment | None:
    """The pair in hand, or else a new one: unseen tasks first, then by the seats' priority."""
    # The lock makes a double click wait here, and then find the first click's pair.
    grader = Grader.objects.select_for_update(no_key=True).filter(person=person).first()
    if grader is None:
        return None
    if in_hand := assignment_in_hand(person):
        return in_hand
    enrollments = open_enrollments(person)
    # An overdue seat is the last resort, since its holder may be half-way through the work.
    for take_seat in (_take_free_seat, _take_overdue_seat):
        for repeats in (False, True):
            for enrollment in enrollments:
                seats = seats_open_to(person, enrollment, repeats=repeats)
                if seat := take_seat(seats.filter(seat_is_ready(enrollment.study_id))):
                    return _assign(seat, grader)
    return None


def resume_if_free(*, assignment: Assignment, to_submit: bool) -> None:
    """Give a lapsed assignment its seat back, if whoever took that has since let it go.

    A seat that nobody would now be given comes back only for a verdict that is already written.
    """
    if assignment.state != Assignment.State.LAPSED:
        return
    seat = Seat.objects.filter(pk=assignment.seat_id, state=Seat.State.FREE)
    if not to_submit:
        seat = seat.filter(is_withdrawn=False)
        if not seat.filter(seat_is_ready(assignment.seat.study_id)).exists():
            return
    with transaction.atomic():
        assignment.state = Assignment.objects.select_for_update().get(pk=assignment.pk).state
        if assignment.state == Assignment.State.LAPSED and seat.update(state=Seat.State.TAKEN):
            assignment.state = Assignment.State.ACTIVE
            assignment.lease_expires_at = timezone.now() + LEASE
            assignment.save(update_fields=["state", "lease_expires_at"])


@transaction.atomic
def hand_back(*, assignment: Assignment, person: Person, reason: str) -> None:
    """Free the seat with no verdict. The draft is kept."""
    if reason not in Assignment.Exit.values:
        raise Refusal("Choose why you cannot grade this pair.")
    current = Assignment.objects.select_for_update().get(pk=assignment.pk)
    if current.state == Assignment.State.HANDED_BACK:
        return
    if current.state != Assignment.State.ACTIVE:
        raise Refusal("This pair is no longer in your hands, so it cannot be handed back.")
    current.state, current.exit_reason = Assignment.State.HANDED_BACK, reason
    current.save(update_fields=["state", "exit_reason"])
    Seat.objects.filter(pk=assignment.seat_id).update(state=Seat.State.FREE)
    if reason != Assignment.Exit.WONT_OPEN:
        Conflict.objects.get_or_create(person=person, task_id=assignment.comparison.version.task_id)
    audit.record("assignment.handed-back", actor=person, assignment=assignment.pk, reason=reason)


def _take_free_seat(seats: QuerySet[Seat]) -> Seat | None:
    # SQLite has no row locks, but there the whole transaction holds the one write lock.
    free = seats.filter(state=Seat.State.FREE).select_for_update(skip_locked=True, of=["self"])
    seat = free.select_related("comparison__version__task").order_by("priority").first()
    if seat:
        Seat.objects.filter(pk=seat.pk).update(state=Seat.State.TAKEN)
    return seat


def _take_overdue_seat(seats: QuerySet[Seat]) -> Seat | None:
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


def _assign(seat: Seat, grader: Grader) -> Assignment:
    seen = grader.assignments.filter(**{_TASK: seat.comparison.version.task.identity}).count()
    return Assignment.objects.create(
        seat=seat,
        comparison=seat.comparison,
        grader=grader,
        exposure=seen + 1,
        lease_expires_at=timezone.now() + LEASE,
    )
