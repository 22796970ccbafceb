"""Samples that were wanted and have no deliverable. They are never losses, and results say so."""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import Count, Q

from tasks.models import TaskSet
from tasks.sources.models import Run, System


def missing_samples(
    *, task_set: TaskSet, systems: Iterable[System], as_of: datetime | None = None
) -> dict[tuple[int, int], int]:
    """By the system's id and the task version's id, for every version of the set's tasks.

    With `as_of`, such as when a study fixed its comparisons, those finished since count too.
    """
    lacking = Q(origin=None)
    if as_of:
        lacking = Q(created_at__lte=as_of) & (lacking | Q(origin__created_at__gt=as_of))
    runs = Run.objects.filter(lacking, system__in=systems, generation__task_set=task_set)
    counts = runs.values_list("system", "version").annotate(Count("pk"))
    return {(system, version): count for system, version, count in counts}
