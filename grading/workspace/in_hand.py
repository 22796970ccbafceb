"""Fetching a grader's own assignments."""

from typing import Any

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
    return holdings_of(person)[0]


def holdings_of(person: Person) -> tuple[Assignment | None, list[int]]:
    """The pair in hand, and the seats of any that they hold but may not finish.

    It is the one last worked on, since a pair that lapsed or was withdrawn can come back.
    """
    active = _active(person.pk)
    usable = (one for one in active if one.is_wanted and not one.is_abandoned)
    in_hand = max(usable, key=lambda one: one.last_active_at, default=None)
    return in_hand, [one.seat_id for one in active if one.is_abandoned]


def last_pair_was_withdrawn(person: Person) -> bool:
    return bool(_last_if_withdrawn(person.pk))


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
def _active(person: int) -> QuerySet[Any]:
    wanted = Seat.objects.filter(
        pk=OuterRef("seat"), study__state=Study.State.OPEN, is_withdrawn=False
    )
    active = assignments_by(person).filter(state=Assignment.State.ACTIVE)
    return active.annotate(is_wanted=found(wanted), is_abandoned=is_barred())


@prepared
def _last_if_withdrawn(person: int) -> QuerySet[Assignment, int]:
    withdrawn = Seat.objects.filter(pk=OuterRef("seat"), is_withdrawn=True)
    later = Assignment.objects.filter(grader=OuterRef("grader"), pk__gt=OuterRef("pk"))
    active = assignments_by(person).filter(state=Assignment.State.ACTIVE)
    return active.filter(found(withdrawn), ~found(later)).values_list("pk", flat=True)
