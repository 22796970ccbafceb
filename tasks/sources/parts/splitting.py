"""Drawing a set's parts, and moving tasks between them."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from fractions import Fraction

from django.db import transaction

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted, quoted, some_of
from tasks.models import Placement, Split, TaskSet
from tasks.sources.parts.standing import PUBLIC, PlacedTask, checked_part, placed_tasks, sizes_of

LARGEST_SEED = 2**31 - 1
_AT_ONCE = 500


class AlreadyExported(Refusal):
    """Asks for a confirmation."""


def read_size(text: str) -> tuple[int | None, float | None]:
    """A count or a share, from "44" or "20%"."""
    if found := re.fullmatch(r"([0-9]{1,9})|([0-9]{1,3}(?:\.[0-9]{1,6})?) ?%", text.strip()):
        return (int(found[1]), None) if found[1] else (None, float(found[2]) / 100)
    raise Refusal("Give the public part as a number of tasks or a share, such as 44 or 20%.")


@transaction.atomic
def draw_parts(
    *,
    task_set: TaskSet,
    count: int | None = None,
    share: float | None = None,
    seed: int | None = None,
    actor: Person | None,
) -> Split:
    """Make `count` tasks public, or that `share` of them, and the rest private.

    Tasks that were placed by hand stay where they are. Others that were exported as public, from
    this set or another, are public.
    """
    if seed is not None and not 0 <= seed <= LARGEST_SEED:
        raise Refusal(f"A seed is a whole number from 0 to {LARGEST_SEED:,}.")
    split = _held(task_set)
    split.seed = secrets.randbelow(LARGEST_SEED) if seed is None else seed
    tasks = placed_tasks(task_set.current_versions())
    wanted = _size(count, share, among=len(tasks))
    unpinned = [task for task in tasks if task.placed != "moved"]
    free = [task for task in unpinned if not task.exported_at]
    known = [task for task in unpinned if task.exported_at and task.part != PUBLIC]
    kept = len(known) + sum(task.part == PUBLIC for task in {*tasks} - {*free})
    if not kept <= wanted <= kept + len(free):
        raise Refusal(
            "Tasks that were placed by hand stay where they are, and those exported as public stay "
            f"public. So a draw can make from {kept:,} to {kept + len(free):,} public, and not "
            f"{wanted:,}."
        )
    public = drawn(free, count=wanted - kept, seed=split.seed)
    _place([Placement(task_id=one.id, is_public=one in public, is_drawn=True) for one in free])
    _place([Placement(task_id=one.id, is_public=True, is_drawn=False) for one in known])
    split.save()
    audit.record(
        "set.split", actor=actor, task_set=task_set.pk, seed=split.seed, **sizes_of(task_set)
    )
    return split


def drawn(tasks: Sequence[PlacedTask], *, count: int, seed: int) -> set[PlacedTask]:
    """Every task has the same chance, and each occupation gets its share to within one task.

    The occupations are shuffled, then the tasks within each, and tasks are taken at even steps from
    a random start. Hashes do the shuffling, so a seed gives the same draw on any installation.
    """

    def lot(kind: str, name: str = "") -> int:
        return int.from_bytes(hashlib.sha256(f"{seed} {kind} {name}".encode()).digest())

    row = sorted(tasks, key=lambda t: (lot("occupation", t.occupation), lot("task", t.task_id)))
    start = Fraction(lot("start"), 2**256)
    return {row[int((start + step) * len(row) / count)] for step in range(count)}


@transaction.atomic
def move_tasks(
    *,
    task_set: TaskSet,
    task_ids: Sequence[str],
    part: str,
    even_if_exported: bool = False,
    actor: Person | None,
) -> int:
    """By the ids that the tasks were imported with. Returns how many were named.

    No draw moves them after, even if they were in that part already. A set that was not split
    becomes so, with its other tasks private.
    """
    is_public = checked_part(part) == PUBLIC
    if not task_ids:
        raise Refusal("Choose at least one task to move.")
    _held(task_set)
    known = {task.task_id: task for task in placed_tasks(task_set.current_versions())}
    if unknown := [quoted(name) for name in task_ids if name not in known]:
        raise Refusal(f"“{task_set}” has no task {some_of(unknown)}. Nothing was moved.")
    named = [known[name] for name in dict.fromkeys(task_ids)]
    moving = [task for task in named if task.part != part or task.placed != "moved"]
    exported = [quoted(task.task_id) for task in moving if task.exported_at]
    if exported and not is_public and not even_if_exported:
        raise AlreadyExported(
            f"The public part was already exported with {some_of(exported)}. Making a task private "
            "cannot unpublish it. Later exports will leave it out, and results will count it in "
            "neither part. If that export was never published, take it back instead."
        )
    _place([Placement(task_id=one.id, is_public=is_public, is_drawn=False) for one in moving])
    for task in moving:
        audit.record("task.moved", actor=actor, task_set=task_set.pk, task=task.id, part=part)
    return len(named)


def what_moving_did(count: int, part: str) -> str:
    return f"Placed {counted(count, 'task')} in the {part} part, to stay there in any new draw."


def _size(count: int | None, share: float | None, *, among: int) -> int:
    if (count is None) == (share is None):
        raise Refusal("Give either a count or a share for the public part.")
    if among < 2:
        raise Refusal("A set needs at least two tasks to be split.")
    wanted = int(min(share, 1) * among + 0.5) if share is not None else count or 0
    if not 0 < wanted < among:
        raise Refusal(f"Each part needs a task, so from 1 to {among - 1:,} can be public.")
    return wanted


def _held(task_set: TaskSet) -> Split:
    return Split.objects.select_for_update().get_or_create(task_set=task_set)[0]


def _place(placements: list[Placement]) -> None:
    Placement.objects.bulk_create(
        placements,
        batch_size=_AT_ONCE,
        update_conflicts=True,
        unique_fields=["task"],
        update_fields=["is_public", "is_drawn"],
    )
