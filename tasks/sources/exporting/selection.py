"""Which of a set's tasks an export takes. Nothing else of the set is read for it."""

from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted, quoted, some_of
from tasks.models import Placement, ReferenceFile, Split, TaskSet
from tasks.sources.importing import stored
from tasks.sources.importing.loading import in_batches
from tasks.sources.importing.saving import StoredVersion
from tasks.sources.parts.standing import PRIVATE, PUBLIC, checked_part, in_part, not_split, parts_of


@dataclass(frozen=True)
class Selection:
    versions: dict[str, StoredVersion]
    warnings: list[str]


def select(task_set: TaskSet, part: str) -> Selection:
    """With no part, every task."""
    versions, parts = stored.current_versions(task_set), parts_of(task_set)
    if not part:
        private = sum(one.task_id not in parts.public for one in versions.values()) if parts else 0
        warning = (
            f"It holds {counted(private, 'private task')}, so do not publish it. To publish, "
            "export the public part."
        )
        return Selection(versions, [warning] if private else [])
    checked_part(part)
    if parts is None:
        raise not_split(task_set)
    chosen = {name: one for name, one in versions.items() if parts.part_of(one.task_id) == part}
    if not chosen:
        raise Refusal(f"The {part} part of “{task_set}” has no tasks.")
    return Selection(chosen, _shared_with_private(task_set) if part == PUBLIC else [])


@transaction.atomic
def mark_exported(task_set: TaskSet, selection: Selection) -> None:
    """Call before any of a public export leaves."""
    Split.objects.select_for_update().get(task_set=task_set)
    now = timezone.now()
    for batch in in_batches([version.task_id for version in selection.versions.values()]):
        placements = Placement.objects.filter(task__in=batch)
        if placements.filter(is_public=False).exists():
            raise Refusal("A task was made private a moment ago. Export the part again.")
        placements.filter(exported_at=None).update(exported_at=now)


def _shared_with_private(task_set: TaskSet) -> list[str]:
    """A public task's own prompt and files go out, even if a private task has the same."""
    public, private = (task_set.current_versions().filter(in_part(p)) for p in (PUBLIC, PRIVATE))
    files = ReferenceFile.objects.order_by()
    sent = files.filter(version__in=public.values("pk")).values("blob")
    alike = {
        "the same prompt as": private.filter(prompt__in=public.values("prompt")),
        "a reference file in common with": private.filter(
            pk__in=files.filter(blob__in=sent).values("version")
        ),
    }
    return [
        f"A public task has {what} the private {some_of(names)}, so that is in the export."
        for what, found in alike.items()
        if (names := list(map(quoted, found.values_list("task__external_id", flat=True))))
    ]
