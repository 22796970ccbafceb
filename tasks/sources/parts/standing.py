"""Which part each task of a set is in."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import BooleanField, Exists, OuterRef, Q, QuerySet, Subquery

from blindgrade.errors import Refusal
from tasks.models import ExportedTask, Placement, Split, Task, TaskSet, TaskVersion

PUBLIC, PRIVATE = PARTS = ("public", "private")


@dataclass(frozen=True)
class Parts:
    """By tasks' ids. Any task that is not public is private."""

    public: frozenset[int]
    exported: frozenset[int]
    drawn: frozenset[int]

    def part_of(self, task_id: int) -> str:
        return PUBLIC if task_id in self.public else PRIVATE


@dataclass(frozen=True)
class PlacedTask:
    id: int
    task_id: str
    occupation: str
    part: str
    placed: str
    """"drawn", "moved", or "default" for one that is private because nobody placed it."""
    exported_at: datetime | None
    """When it was first exported as public, from any set."""


def parts_of(task_set: TaskSet | int) -> Parts | None:
    """None unless the set is split."""
    if not Split.objects.filter(task_set=task_set).exists():
        return None
    placements = Placement.objects.filter(task__task_set=task_set)
    rows = list(placements.values_list("task", "is_public", "is_drawn"))
    has_left = Exists(ExportedTask.objects.filter(identity=OuterRef("identity")))
    exported = Task.objects.filter(has_left, task_set=task_set).values_list("pk", flat=True)
    return Parts(
        public=frozenset(task for task, is_public, _ in rows if is_public),
        exported=frozenset(exported),
        drawn=frozenset(task for task, _, is_drawn in rows if is_drawn),
    )


def checked_part(part: str) -> str:
    if part not in PARTS:
        raise Refusal(f"There is no part “{part}”. Choose public or private.")
    return part


def not_split(task_set: TaskSet) -> Refusal:
    return Refusal(
        f"“{task_set}” has no public and private parts. Split it on its Parts page, or with "
        "`blindgrade parts draw`."
    )


def in_part(part: str, *, task: str = "task") -> Q:
    """A condition on rows of a split set, whose field `task` holds a task's id."""
    is_public = Q(Exists(Placement.objects.filter(task=OuterRef(task), is_public=True)))
    return is_public if checked_part(part) == PUBLIC else ~is_public


def placed_tasks(versions: QuerySet[TaskVersion]) -> list[PlacedTask]:
    """From current versions of a split set, in one query."""
    own = Placement.objects.filter(task=OuterRef("task"))
    exports = ExportedTask.objects.filter(identity=OuterRef("task__identity")).order_by("export")
    rows = versions.values_list(
        "task",
        "task__external_id",
        "occupation__title",
        Subquery(own.values("is_public"), output_field=BooleanField()),
        Subquery(own.values("is_drawn"), output_field=BooleanField()),
        Subquery(exports.values("export__exported_at")[:1]),
    )
    placed = {True: "drawn", False: "moved", None: "default"}
    return [
        PlacedTask(pk, name, title or "", PUBLIC if public else PRIVATE, placed[drawn], exported_at)
        for pk, name, title, public, drawn, exported_at in rows
    ]


def sizes_of(task_set: TaskSet) -> dict[str, int]:
    """Of a split set."""
    return {part: task_set.current_versions().filter(in_part(part)).count() for part in PARTS}
