"""The graders whom a study can count on, and the seats that it still has to fill."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Q

from grading.models import Assignment, PastExposure, Study
from grading.studies.contents import Contents, Entry
from grading.studies.controls.counts import SeatCounts, seat_counts_by_comparison
from tasks.models import Conflict, TaskVersion
from tasks.sources.models import Origin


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
    people = enrollments.values("grader__person")
    declared = Conflict.objects.filter(person__in=people).values_list("person", "task__identity")
    # Writing a deliverable is recorded as a conflict only when a study opens.
    authored = Origin.objects.filter(author__in=people, version__task__task_set=study.task_set_id)
    conflicts: dict[int | None, set[str]] = defaultdict(set)
    for person, task in (*declared, *authored.values_list("author", "version__task__identity")):
        conflicts[person].add(task)
    seen, had = defaultdict(set), defaultdict(set)
    assignments = Assignment.objects.filter(grader__in=enrollments.values("grader"))
    # A grader can take up their own lapsed work again.
    assignments = assignments.exclude(seat__study=study, state=Assignment.State.LAPSED)
    for grader, comparison, task in assignments.values_list(
        "grader", "comparison", "comparison__version__task__identity"
    ):
        seen[grader].add(task)
        had[grader].add(comparison)
    past = PastExposure.objects.filter(grader__in=enrollments.values("grader"))
    for grader, task in past.values_list("grader", "identity"):
        seen[grader].add(task)
    in_hand = Q(state=Assignment.State.ACTIVE, seat__is_withdrawn=False)
    counting = assignments.filter(in_hand | Q(state=Assignment.State.SUBMITTED), seat__study=study)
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
    counts = seat_counts_by_comparison(study)
    seats = ((one, counts.get(one.comparison_id or 0, SeatCounts())) for one in contents.included)
    return [(entry, own.free) for entry, own in seats if own.free]
