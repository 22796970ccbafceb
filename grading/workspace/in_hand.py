"""Fetching a grader's own assignments."""

from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404

from accounts.models import Person
from grading.models import Assignment, Grader, Seat, Study
from grading.workspace.eligibility import is_barred
from tasks.prepared import found, only, prepared


def own_assignment(person: Person, token: str) -> Assignment:
    """The only way to fetch an assignment by its token. Another grader's does not exist."""
    assignment = only(_by_token(person.pk, token))
    if assignment is None:
        raise Http404
    return assignment


def assignment_in_hand(person: Person) -> Assignment | None:
    """The one last worked on, since a pair that lapsed or was withdrawn can come back."""
    return max(_in_hand(person.pk), key=lambda one: one.last_active_at, default=None)


def last_pair_was_withdrawn(person: Person) -> bool:
    return bool(_last_if_withdrawn(person.pk))


def own_abandoned_seats(person: Person) -> list[int]:
    return _abandoned(person.pk)


def assignments_by(person: int) -> QuerySet[Assignment]:
    """With no join, so that the search starts from the grader's own index."""
    grader = Grader.objects.filter(person=person).values("pk")
    return Assignment.objects.filter(grader=Subquery(grader))


@prepared
def held_on_task(grader: int, task: str) -> QuerySet[Assignment]:
    """Locked. Those in open studies, whose locks the caller holds."""
    in_open = Seat.objects.filter(pk=OuterRef("seat"), study__state=Study.State.OPEN)
    own = Assignment.objects.filter(grader=grader, task_identity=task)
    return own.filter(found(in_open), state=Assignment.State.ACTIVE).select_for_update()


@prepared
def _by_token(person: int, token: str) -> QuerySet[Assignment]:
    own = Assignment.objects.filter(token=token, grader__person=person)
    return own.select_related("seat__study__task_set", "comparison__version__occupation")


@prepared
def _in_hand(person: int) -> QuerySet[Assignment]:
    wanted = Seat.objects.filter(
        pk=OuterRef("seat"), study__state=Study.State.OPEN, is_withdrawn=False
    )
    return assignments_by(person).filter(found(wanted), ~is_barred(), state=Assignment.State.ACTIVE)


@prepared
def _last_if_withdrawn(person: int) -> QuerySet[Assignment, int]:
    withdrawn = Seat.objects.filter(pk=OuterRef("seat"), is_withdrawn=True)
    later = Assignment.objects.filter(grader=OuterRef("grader"), pk__gt=OuterRef("pk"))
    active = assignments_by(person).filter(state=Assignment.State.ACTIVE)
    return active.filter(found(withdrawn), ~found(later)).values_list("pk", flat=True)


@prepared
def _abandoned(person: int) -> QuerySet[Assignment, int]:
    active = assignments_by(person).filter(state=Assignment.State.ACTIVE)
    return active.filter(is_barred()).values_list("seat", flat=True)
