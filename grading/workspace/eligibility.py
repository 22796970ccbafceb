"""Who may have which seat. It only reads; `leases` gives seats and takes them back."""

from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import Person
from grading.models import Assignment, Enrollment, PastExposure, PracticeAttempt, Seat, Study
from grading.models.readiness import seat_is_ready
from tasks.models import Conflict
from tasks.prepared import found, prepared

TASK = "comparison__version__task__identity"
_PRACTICE_TASK = "pair__version__task__identity"
# It gives no reason: one could name an author, or tell of an exclusion that may yet be undone.
BARRED = "This pair is no longer open to you. What you wrote is kept."


class Taker(NamedTuple):
    """An enrollment as ids, for prepared queries."""

    study: int
    grader: int
    person: int
    limited_by: int | None
    """The enrollment, for its occupations. None if they may grade any."""

    @classmethod
    def of(cls, enrollment: Enrollment) -> "Taker":
        assert enrollment.grader.person_id
        limited_by = None if enrollment.any_occupation else enrollment.pk
        return cls(
            enrollment.study_id, enrollment.grader_id, enrollment.grader.person_id, limited_by
        )


def open_enrollments(person: Person) -> list[Enrollment]:
    """The oldest study first. A deactivated person has none."""
    return _open_enrollments(person.pk)


def seats_open_to(taker: Taker, *, unseen: bool, ready: bool) -> QuerySet[Seat]:
    """The study's seats, in any state, that a grader who is not excluded may be given.

    It is meant for one seat at a time: `queues` finds which to ask about.
    """
    had = Assignment.objects.filter(grader=taker.grader, comparison=OuterRef("comparison"))
    conflict = Conflict.objects.filter(person=taker.person, task__identity=OuterRef(TASK))
    return Seat.objects.filter(
        is_new_to(taker, TASK) if unseen else ~found(had) & ~found(conflict),
        _in_their_field(taker),
        seat_is_ready(taker.study) if ready else Q(),
        study=taker.study,
        is_withdrawn=False,
        is_spare=False,
    )


def is_new_to(taker: Taker, identity: str) -> Q:
    """A condition on rows with this path to a task's identity: never seen, and no conflict."""
    assigned, practised, past = _sightings_of(taker.grader, OuterRef(identity))
    conflict = Conflict.objects.filter(person=taker.person, task__identity=OuterRef(identity))
    return ~found(assigned) & ~found(practised) & ~found(past) & ~found(conflict)


def lapsed_pairs_open_to(enrollment: Enrollment) -> list[Assignment]:
    """The grader's own lapsed pairs whose seats are still wanted, and that they may take up."""
    lapsed = _lapsed_and_wanted(Taker.of(enrollment))
    return [
        assignment
        # Sorted here, or SQLite would read their whole history for the sake of an index's order.
        for assignment in sorted(lapsed, key=lambda one: one.last_active_at, reverse=True)
        if not (enrollment.study.strict and other_sightings(assignment))
    ]


def overdue_assignments(now: datetime | None = None) -> QuerySet[Assignment]:
    """Nothing is overdue while its study is paused."""
    return Assignment.objects.filter(
        state=Assignment.State.ACTIVE,
        lease_expires_at__lt=now or timezone.now(),
        seat__study__is_paused=False,
    )


def is_barred() -> Q:
    """A condition on assignments: the grader is deactivated, excluded or in conflict."""
    active = Person.objects.filter(pk=OuterRef("grader__person"), is_active=True)
    excluded = Enrollment.objects.filter(
        grader=OuterRef("grader"), study=OuterRef("comparison__study")
    ).exclude(exclusion_reason="")
    conflict = Conflict.objects.filter(
        person=OuterRef("grader__person"), task__identity=OuterRef("task_identity")
    )
    return ~found(active) | found(excluded) | found(conflict)


def abandoned_assignments() -> QuerySet[Assignment]:
    """In the hands of someone who may not finish them. A claim that could use one frees it."""
    return Assignment.objects.filter(is_barred(), state=Assignment.State.ACTIVE)


def why_barred(assignment: Assignment) -> str:
    """Why this grader can give or correct no verdict here, in their words; empty if they can."""
    return BARRED if _if_barred(assignment.pk) else ""


def sightings(grader_id: int, task_identity: str, *, but: int = 0) -> int:
    """How often the grader has been shown the task, in any study, deleted too, or in practice."""
    return len(_other_sightings(grader_id, task_identity, but))


def other_sightings(assignment: Assignment) -> int:
    return sightings(assignment.grader_id, assignment.task_identity, but=assignment.pk)


def quota_left(enrollment: Enrollment) -> int | None:
    """How many more pairs they may take, those in hand counting as taken. None with no quota."""
    if (quota := enrollment.quota_in_force) is None:
        return None
    return max(quota - len(_using_the_quota(enrollment.grader_id, enrollment.study_id)), 0)


def assignments_of(enrollment: Enrollment) -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        grader_id=enrollment.grader_id, seat__study_id=enrollment.study_id
    )


def _in_their_field(taker: Taker) -> Q:
    if taker.limited_by is None:
        return Q()
    theirs = Enrollment.occupations.through.objects.filter(
        enrollment=taker.limited_by, occupation=OuterRef("comparison__version__occupation")
    )
    return found(theirs) | Q(comparison__version__occupation=None)


def _sightings_of(grader: int, identity: str | OuterRef) -> tuple[QuerySet[Any], ...]:
    return (
        Assignment.objects.filter(grader=grader, task_identity=identity),
        PracticeAttempt.objects.filter(grader=grader, **{_PRACTICE_TASK: identity}),
        PastExposure.objects.filter(grader=grader, identity=identity),
    )


@prepared
def _other_sightings(grader: int, identity: str, but: int) -> QuerySet[Any, tuple[int]]:
    assigned, *others = (rows.values_list("pk") for rows in _sightings_of(grader, identity))
    return assigned.exclude(pk=but).union(*others, all=True)


@prepared
def _open_enrollments(person: int) -> QuerySet[Enrollment]:
    own = Enrollment.objects.filter(grader__person=person, grader__person__is_active=True)
    in_open = own.filter(study__state=Study.State.OPEN)
    return in_open.select_related("study", "grader").order_by("study__opened_at")


@prepared
def _lapsed_and_wanted(taker: Taker) -> QuerySet[Assignment]:
    wanted = Seat.objects.filter(
        seat_is_ready(taker.study),
        _in_their_field(taker),
        pk=OuterRef("seat"),
        study=taker.study,
        state=Seat.State.FREE,
        is_withdrawn=False,
        is_spare=False,
    )
    lapsed = Assignment.objects.filter(grader=taker.grader, state=Assignment.State.LAPSED)
    return lapsed.filter(found(wanted), ~is_barred())


@prepared
def _if_barred(assignment: int) -> QuerySet[Assignment, int]:
    return Assignment.objects.filter(is_barred(), pk=assignment).values_list("pk", flat=True)


@prepared
def _using_the_quota(grader: int, study: int) -> QuerySet[Assignment, int]:
    in_study = Seat.objects.filter(pk=OuterRef("seat"), study=study)
    return Assignment.objects.filter(
        Q(found(in_study), state=Assignment.State.SUBMITTED)
        | Q(
            found(in_study.filter(is_withdrawn=False)), ~is_barred(), state=Assignment.State.ACTIVE
        ),
        grader=grader,
    ).values_list("pk", flat=True)
