"""The graders whom a study can count on, and the seats that it still has to fill."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Count

from grading.models import Assignment, Study
from grading.studies.contents import Contents, Entry
from grading.studies.joining import free_seats
from tasks.models import Conflict, TaskVersion


@dataclass(frozen=True)
class AvailableGrader:
    id: int
    occupation_ids: set[int] | None
    """None for any occupation."""
    quota_left: int | None
    conflicts: set[str]
    seen: set[str]
    """Like the conflicts, by the task's identity."""
    had: set[int]
    """Comparisons, which nobody is given twice."""

    def may_grade(self, version: TaskVersion) -> bool:
        return self.covers(version.occupation_id) and version.task.identity not in self.conflicts

    def covers(self, occupation_id: int | None) -> bool:
        own = self.occupation_ids
        return own is None or occupation_id is None or occupation_id in own


def available_graders(study: Study) -> list[AvailableGrader]:
    """Without those who are deactivated, erased or excluded."""
    enrollments = study.enrollments.filter(grader__person__is_active=True, exclusion_reason="")
    conflicts, seen, had = defaultdict(set), defaultdict(set), defaultdict(set)
    barred = Conflict.objects.filter(person__in=enrollments.values("grader__person"))
    for person, task in barred.values_list("person", "task__identity"):
        conflicts[person].add(task)
    assignments = Assignment.objects.filter(grader__in=enrollments.values("grader"))
    for grader, comparison, task in assignments.values_list(
        "grader", "comparison", "comparison__version__task__identity"
    ):
        seen[grader].add(task)
        had[grader].add(comparison)
    counting = assignments.filter(
        seat__study=study, state__in=[Assignment.State.ACTIVE, Assignment.State.SUBMITTED]
    )
    used = Counter(counting.values_list("grader", flat=True))
    available = []
    for one in enrollments.select_related("grader").prefetch_related("occupations").order_by("pk"):
        quota = study.quota if one.quota is None else one.quota
        occupation_ids = {occupation.pk for occupation in one.occupations.all()}
        available.append(
            AvailableGrader(
                id=one.grader_id,
                occupation_ids=None if one.any_occupation else occupation_ids,
                quota_left=None if quota is None else max(quota - used[one.grader_id], 0),
                conflicts=conflicts[one.grader.person_id],
                seen=seen[one.grader_id],
                had=had[one.grader_id],
            )
        )
    return available


def seats_to_fill(contents: Contents) -> list[tuple[Entry, int]]:
    """Each comparison that has any, with its seats that are neither filled nor in hand."""
    study = contents.study
    if study.state == Study.State.DRAFT:
        return [(entry, study.graders_per_comparison) for entry in contents.included]
    free = dict(free_seats(study).values_list("comparison").annotate(Count("pk")))
    return [
        (one, free[one.comparison_id]) for one in contents.included if one.comparison_id in free
    ]
