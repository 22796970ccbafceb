"""Which free seats the enrolled graders could not fill, however the work were shared out.

It is a maximum flow: from each grader's quota, through the comparisons open to them, to the seats.
Pairs in hand are taken to be finished by their holders.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from grading.models import Assignment, Enrollment, PastExposure, PracticeAttempt, Seat, Study
from grading.studies.flows import greatest_flow
from grading.workspace.eligibility import TASK
from tasks.models import Conflict


@dataclass(frozen=True)
class Need:
    comparison_id: int
    occupation_id: int | None
    task: str
    """The task's identity."""
    seats: int


@dataclass(frozen=True)
class Hands:
    """What one grader can still take on."""

    occupation_ids: frozenset[int] | None
    """None for any."""
    room: int | None
    closed_tasks: frozenset[str] = frozenset()
    closed_comparisons: frozenset[int] = frozenset()

    def covers(self, occupation_id: int | None) -> bool:
        return self.occupation_ids is None or occupation_id in {None, *self.occupation_ids}


@dataclass(frozen=True)
class Shortfalls:
    by_occupation: dict[int | None, int]
    """Even if every grader gave all of their quota to that occupation."""
    total: int
    """More than the sum of those if occupations compete for a grader's quota."""


def shortfalls(needs: Sequence[Need], graders: Sequence[Hands], *, strict: bool) -> Shortfalls:
    grouped = defaultdict(list)
    for need in needs:
        grouped[need.occupation_id].append(need)
    by_occupation = {key: _unfilled({key: own}, graders, strict) for key, own in grouped.items()}
    if any(grader.room for grader in graders):
        return Shortfalls(by_occupation, _unfilled(grouped, graders, strict))
    return Shortfalls(by_occupation, sum(by_occupation.values()))


def hands_in(
    study: Study, enrollments: Sequence[Enrollment], taken: Mapping[int, int]
) -> list[Hands]:
    """`taken` has each grader's judgments and pairs in hand, by the grader's id."""
    graders = study.enrollments.values("grader")
    theirs = Assignment.objects.filter(grader__in=graders)
    # Their own lapsed pair is still open to them while its seat is free.
    spent = theirs.exclude(
        state=Assignment.State.LAPSED,
        seat__study=study,
        seat__state=Seat.State.FREE,
        seat__is_spare=False,
    )
    comparisons, seen, conflicts = defaultdict(set), defaultdict(set), defaultdict(set)
    for grader, comparison, task in spent.values_list("grader", "comparison", TASK):
        comparisons[grader].add(comparison)
        seen[grader].add(task)
    practised = PracticeAttempt.objects.filter(grader__in=graders)
    past = PastExposure.objects.filter(grader__in=graders).values_list("grader", "identity")
    for grader, task in practised.values_list("grader", "pair__version__task__identity").union(
        past
    ):
        seen[grader].add(task)
    declared = Conflict.objects.filter(person__in=study.enrollments.values("grader__person"))
    for person_id, task in declared.values_list("person", "task__identity"):
        conflicts[person_id].add(task)

    hands = []
    for one in enrollments:
        person, quota = one.grader.person, one.quota_in_force
        if person is None or not person.is_active or one.is_excluded:
            continue
        occupations = frozenset(occupation.pk for occupation in one.occupations.all())
        repeats = seen[one.grader_id] if study.strict else set()
        hands.append(
            Hands(
                occupation_ids=None if one.any_occupation else occupations,
                room=None if quota is None else max(quota - taken.get(one.grader_id, 0), 0),
                closed_tasks=frozenset(conflicts[person.pk] | repeats),
                closed_comparisons=frozenset(comparisons[one.grader_id]),
            )
        )
    return hands


def _unfilled(
    needs: Mapping[int | None, list[Need]], graders: Sequence[Hands], strict: bool
) -> int:
    wanted = sum(need.seats for own in needs.values() for need in own)
    edges: Counter[tuple[Hashable, Hashable]] = Counter()
    for own in needs.values():
        for need in own:
            edges[need.comparison_id, "seats"] = need.seats
    for number, grader in enumerate(graders):
        node = f"grader {number}"
        edges["graders", node] = wanted if grader.room is None else grader.room
        for need in (one for key, own in needs.items() if grader.covers(key) for one in own):
            if need.task in grader.closed_tasks or need.comparison_id in grader.closed_comparisons:
                continue
            if strict:
                edges[node, (node, need.task)] = 1
            edges[(node, need.task) if strict else node, need.comparison_id] = 1
    return wanted - greatest_flow(edges, "graders", "seats")
