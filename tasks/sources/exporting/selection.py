"""Which of a set's tasks an export takes. Nothing else of the set is read for it."""

from dataclasses import dataclass

from django.db import transaction

from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted
from tasks.models import PublicExport, Split, TaskSet
from tasks.sources.importing import stored
from tasks.sources.importing.drafts import identity_of
from tasks.sources.importing.saving import StoredVersion
from tasks.sources.models import EXPERT
from tasks.sources.parts import leaks
from tasks.sources.parts.published import record_export
from tasks.sources.parts.standing import PUBLIC, checked_part, in_part, not_split, parts_of


@dataclass(frozen=True)
class Selection:
    versions: dict[str, StoredVersion]
    warnings: list[str]


def select(task_set: TaskSet, part: str, *, system: str = EXPERT, sample: int = 1) -> Selection:
    """With no part, every task. The warnings are for an export with that system's work."""
    versions, parts = stored.current_versions(task_set), parts_of(task_set)
    if not part:
        private = sum(one.task_id not in parts.public for one in versions.values()) if parts else 0
        warning = (
            f"It holds {counted(private, 'private task')}, so do not publish it. To publish, "
            "export the public part."
        )
        warnings = [warning] if private else leaks.private_elsewhere(task_set, versions)
        return Selection(versions, warnings)
    checked_part(part)
    if parts is None:
        raise not_split(task_set)
    chosen = {name: one for name, one in versions.items() if parts.part_of(one.task_id) == part}
    if not chosen:
        raise Refusal(f"The {part} part of “{task_set}” has no tasks.")
    if part != PUBLIC:
        return Selection(chosen, [])
    return Selection(chosen, leaks.public_warnings(task_set, system=system, sample=sample))


@transaction.atomic
def mark_exported(task_set: TaskSet, selection: Selection, *, name: str) -> PublicExport:
    """Call before any of a public export leaves."""
    Split.objects.select_for_update().get(task_set=task_set)
    public = task_set.current_versions().filter(in_part(PUBLIC))
    rows = public.values_list("task__external_id", "task__identity", "prompt").iterator()
    # An edited task that is imported again gets its identity from the prompt that went out.
    found = {id_: (first, identity_of(id_, prompt)) for id_, first, prompt in rows}
    if not found.keys() >= selection.versions.keys():
        raise Refusal("A task was made private a moment ago. Export the part again.")
    identities = [identity for task_id in selection.versions for identity in found[task_id]]
    identities += [c.identity for c in leaks.copies_of(task_set) if c.task_id in selection.versions]
    return record_export(name=name, tasks=len(selection.versions), identities=identities)
