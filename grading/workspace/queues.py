"""Finding the seats that a grader may have, without reading the rest of the study.

A study has a queue of seats for each occupation, in an index. A search starts at the head of the
grader's queues, asks `eligibility` about one seat at a time, and stops when it has enough.
"""

import sys
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import BooleanField, Case, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact
from django.utils import timezone

from grading.models import Assignment, Comparison, Enrollment, Seat
from grading.models.readiness import seat_is_ready
from grading.workspace import eligibility
from grading.workspace.eligibility import Taker
from tasks.models import Task, TaskVersion
from tasks.prepared import found, only, prepared

MOST_COUNTED = 150  # seats in one queue
FIRST_IN_HAND = 50
HEAD = 10  # of a queue's free seats

_Row = tuple[float, int, int, str]


class Offer(NamedTuple):
    priority: float
    seat_id: int
    comparison_id: int
    task: str


class Queues:
    """Those of one enrollment. Seats are ready to be shown, unless a method is told otherwise."""

    def __init__(self, enrollment: Enrollment) -> None:
        self.enrollment, self._taker = enrollment, Taker.of(enrollment)

    def first_free(self, *, repeats: bool) -> Offer | None:
        return min(self._free(self._unseen(repeats), True, many=False), default=None)

    def some_free(self, *, ready: bool = True) -> tuple[list[Offer], bool]:
        """Repeats included, and whether there may be more than these."""
        offers = self._free(self._unseen(True), ready, many=True)
        return offers, len(offers) >= MOST_COUNTED

    def first_overdue(self, *, repeats: bool) -> Assignment | None:
        """Locked. One whose row is locked already is being saved, so its grader is back."""
        return only(_first_overdue(self._taker, self._unseen(repeats), timezone.now()))

    def within_reach(self, *, ready: bool = True) -> list[Offer]:
        """Seats in others' hands that a claim could take: the overdue and the abandoned."""
        unseen, now = self._unseen(True), timezone.now()
        return [
            Offer(*row)
            for occupation in self._occupations
            for row in _within_reach(self._taker, occupation, unseen, ready, now)
        ]

    def abandoned_seats(self, *, thorough: bool) -> list[int]:
        """Unless it is thorough, only among the seats in hand that are first in their queue."""
        return [pk for one in self._occupations for pk in _abandoned(self._taker, one, thorough)]

    def _unseen(self, repeats: bool) -> bool:
        return self.enrollment.study.strict or not repeats

    def _free(self, unseen: bool, ready: bool, *, many: bool) -> list[Offer]:
        search = self._unseen_in if unseen else self._any_in
        return [Offer(*row) for one in self._occupations for row in search(one, ready, many)]

    def _any_in(self, occupation: int | None, ready: bool, many: bool) -> list[_Row]:
        return _free(self._taker, occupation, False, ready, many)

    def _unseen_in(self, occupation: int | None, ready: bool, many: bool) -> list[_Row]:
        """A grader with no new task left would be refused every seat, one by one. So past the head
        of the queue, the tasks are asked first whether there is anything to find."""
        taker, task_set = self._taker, self.enrollment.study.task_set_id
        if first := _unseen_at_the_head(taker, occupation, ready):
            return _free(taker, occupation, True, ready, many) if many else first
        if _past_the_head(taker, occupation) and _an_unseen_task(
            taker, occupation, task_set, ready
        ):
            return _free(taker, occupation, True, ready, many)
        return []

    @cached_property
    def _occupations(self) -> list[int | None]:
        """None is for tasks with no occupation or, if the grader has any, for the whole study."""
        if self.enrollment.any_occupation:
            return [None]
        theirs: list[int | None] = [*_occupations_of(self.enrollment.pk)]
        return [*theirs, None] if _a_seat_with_no_occupation(self._taker) else theirs


def _queue(taker: Taker, occupation: int | None) -> QuerySet[Seat]:
    seats = Seat.objects.filter(study=taker.study, is_withdrawn=False, is_spare=False)
    if taker.limited_by is None:
        return seats.order_by("priority")
    # PostgreSQL does not see that a column which IS NULL is in order already.
    return seats.filter(occupation=occupation).order_by("occupation_id", "priority")


def _offers(seats: QuerySet[Seat], taker: Taker, unseen: bool, ready: bool) -> QuerySet[Seat, _Row]:
    allowed = eligibility.seats_open_to(taker, unseen=unseen, ready=ready).filter(pk=OuterRef("pk"))
    task = Comparison.objects.filter(pk=OuterRef("comparison")).values("version__task__identity")
    return seats.filter(found(allowed)).values_list("priority", "pk", "comparison", Subquery(task))


@prepared
def _free(
    taker: Taker, occupation: int | None, unseen: bool, ready: bool, many: bool
) -> QuerySet[Seat, _Row]:
    free = _queue(taker, occupation).filter(state=Seat.State.FREE)
    return _offers(free, taker, unseen, ready)[: MOST_COUNTED if many else 1]


def _end_of_the_head(taker: Taker, occupation: int | None) -> QuerySet[Seat, float]:
    free = _queue(taker, occupation).filter(state=Seat.State.FREE)
    return free.values_list("priority", flat=True)[HEAD : HEAD + 1]


_past_the_head = prepared(_end_of_the_head)


@prepared
def _unseen_at_the_head(taker: Taker, occupation: int | None, ready: bool) -> QuerySet[Seat, _Row]:
    end = Coalesce(Subquery(_end_of_the_head(taker, occupation)), Value(sys.float_info.max))
    head = _queue(taker, occupation).filter(state=Seat.State.FREE, priority__lte=end)
    return _offers(head, taker, True, ready)[:1]


@prepared
def _within_reach(
    taker: Taker, occupation: int | None, unseen: bool, ready: bool, now: datetime
) -> QuerySet[Seat, _Row]:
    overdue = eligibility.overdue_assignments(now).filter(seat=OuterRef("pk"))
    abandoned = eligibility.abandoned_assignments().filter(seat=OuterRef("pk"))
    taken = _queue(taker, occupation).filter(state=Seat.State.TAKEN)
    return _offers(taken.filter(found(overdue) | found(abandoned)), taker, unseen, ready)


@prepared
def _abandoned(taker: Taker, occupation: int | None, thorough: bool) -> QuerySet[Seat, int]:
    abandoned = eligibility.abandoned_assignments().filter(seat=OuterRef("pk"))
    taken = _queue(taker, occupation).filter(state=Seat.State.TAKEN)
    if not thorough:
        taken = Seat.objects.filter(pk__in=taken.values("pk")[:FIRST_IN_HAND])
    return taken.filter(found(abandoned)).values_list("pk", flat=True)


@prepared
def _first_overdue(taker: Taker, unseen: bool, now: datetime) -> QuerySet[Assignment]:
    allowed = eligibility.seats_open_to(taker, unseen=unseen, ready=True)
    overdue = eligibility.overdue_assignments(now).filter(
        found(allowed.filter(pk=OuterRef("seat")))
    )
    return overdue.select_for_update(skip_locked=True, of=["self"]).order_by("lease_expires_at")[:1]


@prepared
def _an_unseen_task(
    taker: Taker, occupation: int | None, task_set: int, ready: bool
) -> QuerySet[TaskVersion, int]:
    """One that has a seat to give."""
    versions = TaskVersion.objects.filter(occupation=occupation)
    if taker.limited_by is None:
        versions = TaskVersion.objects.filter(task__task_set=task_set)
    # The sum keeps SQLite from searching by the study, which could read every comparison.
    compared = Comparison.objects.filter(Exact(F("study") + 0, taker.study), version=OuterRef("pk"))
    seats = Seat.objects.filter(
        seat_is_ready(taker.study) if ready else Q(),
        comparison=OuterRef("pk"),
        state=Seat.State.FREE,
        is_withdrawn=False,
        is_spare=False,
    )
    compared = compared.filter(found(seats))
    # With a join, PostgreSQL would read every task of every occupation.
    is_new = found(
        Task.objects.filter(eligibility.is_new_to(taker, "identity"), pk=OuterRef("task"))
    )
    # CASE keeps the two questions in this order, and the first turns nearly all away.
    is_wanted = Case(When(is_new, then=found(compared)), default=False, output_field=BooleanField())
    return versions.filter(is_wanted).values_list("pk", flat=True)[:1]


@prepared
def _occupations_of(enrollment: int) -> QuerySet[Enrollment, int]:
    theirs = Enrollment.occupations.through.objects.filter(enrollment=enrollment)
    return theirs.values_list("occupation", flat=True)  # type: ignore[return-value]


@prepared
def _a_seat_with_no_occupation(taker: Taker) -> QuerySet[Seat, int]:
    unfilled = _queue(taker, None).filter(state__in=[Seat.State.FREE, Seat.State.TAKEN])
    return unfilled.order_by("state", "occupation_id", "priority").values_list("pk", flat=True)[:1]
