"""What a task set holds."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Count

from blindgrade.errors import Refusal
from tasks.models import TaskSet, TaskVersion
from tasks.sources.importing import find_task_set
from tasks.sources.models import Origin


@dataclass(frozen=True)
class SystemRow:
    name: str
    tasks: int
    deliverables: int


@dataclass(frozen=True)
class TaskRow:
    version: TaskVersion
    references: int
    systems: int


@dataclass(frozen=True)
class Catalogue:
    systems: list[SystemRow]
    tasks: list[TaskRow]


def task_set_named(name: str) -> TaskSet:
    if task_set := find_task_set(name):
        return task_set
    known = ", ".join(TaskSet.listed().order_by("name").values_list("name", flat=True))
    advice = f"The sets are: {known}." if known else "Import one with `blindgrade import tasks`."
    raise Refusal(f"There is no task set named “{name}”. {advice}")


def catalogue_of(task_set: TaskSet) -> Catalogue:
    versions = task_set.current_versions()
    delivered: dict[str, Counter[int]] = defaultdict(Counter)
    for system, version_id in (
        Origin.current().filter(version__in=versions).values_list("system__name", "version")
    ):
        delivered[system][version_id] += 1
    return Catalogue(
        systems=[
            SystemRow(name, len(counts), counts.total())
            for name, counts in sorted(delivered.items())
        ],
        tasks=[
            TaskRow(
                version,
                references=version.references,
                systems=sum(version.pk in counts for counts in delivered.values()),
            )
            for version in versions.select_related("task", "occupation").annotate(
                references=Count("reference_files")
            )
        ],
    )
