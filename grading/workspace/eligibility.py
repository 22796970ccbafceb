"""Who may have which seat. It only reads; `leases` gives seats and takes them back."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import Person
from grading.models import Assignment, Enrollment, PastExposure, PracticeAttempt, Seat, Study
from grading.models.readiness import seat_is_ready
from tasks.models import Conflict

TASK = "comparison__version__task__identity"
_PRACTICE_TASK = "pair__version__task__identity"
# It gives no reason: one could name an author, or tell of an exclusion that may yet be undone.
BARRED = "This pair is no longer open to you. What you wrote is kept."


def open_enrollments(person: Person) -> list[Enrollment]:
    """The oldest study first. A deactivated person has none."""
    own = Enrollment.objects.filter(grader__person=person, grader__person__is_active=True)
    in_open = own.filter(study__state=Study.State.OPEN)
    return list(in_open.select_related("study").order_by("study__opened_at"))


def seats_open_to(person: Person, enrollment: Enrollment, *, repeats: bool) -> QuerySet[Seat]:
    """The study's seats that this person may be given, in any state and prepared or not."""
    if enrollment.is_excluded:
        return Seat.objects.none()
    earlier = Assignment.objects.filter(grader_id=enrollment.grader_id)
    conflicts = Conflict.objects.filter(person=person)
    seats = (
        Seat.objects.filter(study_id=enrollment.study_id, is_withdrawn=False, is_spare=False)
        .exclude(**{f"{TASK}__in": conflicts.values("task__identity")})
        .exclude(comparison__in=earlier.values("comparison"))
    )
    if enrollment.study.strict or not repeats:
        practised = PracticeAttempt.objects.filter(grader_id=enrollment.grader_id)
        seats = seats.exclude(**{f"{TASK}__in": earlier.values(TASK)})
        seats = seats.exclude(**{f"{TASK}__in": practised.values(_PRACTICE_TASK)})
        past = PastExposure.objects.filter(grader_id=enrollment.grader_id)
        seats = seats.exclude(**{f"{TASK}__in": past.values("identity")})
    return seats.filter(_in_their_field(enrollment))


def lapsed_pairs_open_to(enrollment: Enrollment) -> list[Assignment]:
    """The grader's own lapsed pairs whose seats are still wanted, and that they may take up."""
    wanted = Seat.objects.filter(
        seat_is_ready(enrollment.study_id),
        _in_their_field(enrollment),
        study_id=enrollment.study_id,
        state=Seat.State.FREE,
        is_withdrawn=False,
        is_spare=False,
    )
    lapsed = Assignment.objects.filter(
        Exists(wanted.filter(pk=OuterRef("seat"))),
        ~is_barred(),
        grader_id=enrollment.grader_id,
        state=Assignment.State.LAPSED,
    ).select_related("comparison__version__task")
    return [
        assignment
        for assignment in lapsed.order_by("-last_active_at")
        if not (enrollment.study.strict and other_sightings(assignment))
    ]


def overdue_assignments() -> QuerySet[Assignment]:
    """Nothing is overdue while its study is paused."""
    return Assignment.objects.filter(
        state=Assignment.State.ACTIVE,
        lease_expires_at__lt=timezone.now(),
        seat__study__is_paused=False,
    )


def is_barred() -> Q:
    """A condition on assignments: the grader is deactivated, excluded or in conflict."""
    active = Person.objects.filter(pk=OuterRef("grader__person"), is_active=True)
    excluded = Enrollment.objects.filter(
        grader=OuterRef("grader"), study=OuterRef("comparison__study")
    ).exclude(exclusion_reason="")
    conflict = Conflict.objects.filter(
        person=OuterRef("grader__person"), task__identity=OuterRef(TASK)
    )
    return ~Q(Exists(active)) | Q(Exists(excluded)) | Q(Exists(conflict))


def abandoned_assignments() -> QuerySet[Assignment]:
    """In the hands of someone who may not finish them. The next claim frees their seats."""
    return Assignment.objects.filter(is_barred(), state=Assignment.State.ACTIVE)


def why_barred(assignment: Assignment) -> str:
    """Why this grader can give or correct no verdict here, in their words; empty if they can."""
    return BARRED if Assignment.objects.filter(is_barred(), pk=assignment.pk).exists() else ""


def sightings(grader_id: int, task_identity: str, *, but: int = 0) -> int:
    """How often the grader has been shown the task, in any study, deleted too, or in practice."""
    assigned = Assignment.objects.filter(grader_id=grader_id, **{TASK: task_identity})
    practised = PracticeAttempt.objects.filter(
        grader_id=grader_id, **{_PRACTICE_TASK: task_identity}
    )
    past = PastExposure.objects.filter(grader_id=grader_id, identity=task_identity)
    others = practised.values("pk"), past.values("pk")
    return assigned.exclude(pk=but).values("pk").union(*others, all=True).count()


def other_sightings(assignment: Assignment) -> int:
    identity = assignment.comparison.version.task.identity
    return sightings(assignment.grader_id, identity, but=assignment.pk)


def quota_left(enrollment: Enrollment) -> int | None:
    """How many more pairs they may take, those in hand counting as taken. None with no quota."""
    if (quota := enrollment.quota_in_force) is None:
        return None
    used = assignments_of(enrollment).filter(
        Q(state=Assignment.State.SUBMITTED)
        | Q(~is_barred(), state=Assignment.State.ACTIVE, seat__is_withdrawn=False)
    )
    return max(quota - used.count(), 0)


def assignments_of(enrollment: Enrollment) -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        grader_id=enrollment.grader_id, seat__study_id=enrollment.study_id
    )


def _in_their_field(enrollment: Enrollment) -> Q:
    if enrollment.any_occupation:
        return Q()
    theirs = Enrollment.occupations.through.objects.filter(enrollment=enrollment)
    return Q(comparison__version__occupation__in=theirs.values("occupation")) | Q(
        comparison__version__occupation=None
    )
