"""A task that was written and reviewed here changes only by review, in any set that has its id."""

import dataclasses
from typing import NamedTuple

from django.db.models import QuerySet

from blindgrade.errors import Refusal
from blindgrade.tables.problems import some_of
from tasks.models import Conflict, Task, TaskSet, TaskVersion
from tasks.sources.authoring.models import Draft
from tasks.sources.importing.saving import NewDeliverable, NewVersion
from tasks.sources.models import EXPERT, Origin

ONLY_BY_REVIEW = "Its author can revise it, and the change is then reviewed."


class _Original(NamedTuple):
    identity: str
    author_id: int


def is_authored(task: Task) -> bool:
    return _published().filter(external_id=task.external_id).exists()


def hold_to_approvals(
    task_set: TaskSet | None, versions: list[NewVersion], work: list[NewDeliverable]
) -> None:
    """Refuse all but a copy, in another set, of what was approved. `work` is the expert's.

    The lists are changed in place: a copy takes the identity and the author of its original, so
    that conflicts hold however often the request was revised before it was exported.
    """
    ids = {one.draft.task_id for one in versions} | {one.draft.task_id for one in work}
    if not ids:
        return
    rows = Draft.objects.values_list("external_id", "task__identity", "author")
    originals = {row[0]: _Original(row[1], row[2]) for row in rows if row[0] in ids}
    if not originals:
        return
    elsewhere = _published().exclude(task_set=task_set).values("task")
    approved = {
        *TaskVersion.objects.filter(task__in=elsewhere).values_list(
            "task__external_id", "fingerprint"
        ),
        *Origin.objects.filter(
            version__task__in=elsewhere, system__name=EXPERT, sample=1
        ).values_list("version__task__external_id", "fingerprint"),
    }
    given = {(one.draft.task_id, one.fingerprint) for one in versions}
    given |= {(one.draft.task_id, one.fingerprint) for one in work}
    if changed := sorted({task_id for task_id, _ in given - approved if task_id in originals}):
        raise Refusal(
            "A task that was written here cannot be changed by an edit or an import: "
            f"{some_of(changed)}. {ONLY_BY_REVIEW}"
        )
    for at, version in enumerate(versions):
        if original := originals.get(version.draft.task_id):
            versions[at] = dataclasses.replace(version, identity=original.identity)
    for at, deliverable in enumerate(work):
        if original := originals.get(deliverable.draft.task_id):
            work[at] = dataclasses.replace(deliverable, author_id=original.author_id)


def copy_conflicts(task_set: TaskSet) -> None:
    """Give the set's copies conflicts of their own, which outlast the deletion of the original."""
    originals = _published().exclude(task_set=task_set)
    copies = task_set.tasks.filter(external_id__in=originals.values("external_id"))
    if not (copy_of := dict(copies.values_list("external_id", "pk"))):
        return
    seen = originals.exclude(sightings=None).values_list("external_id", "sightings__person")
    pairs = {*originals.values_list("external_id", "author"), *seen}
    Conflict.objects.bulk_create(
        [Conflict(task_id=copy_of[id_], person_id=who) for id_, who in pairs if id_ in copy_of],
        ignore_conflicts=True,
    )


def _published() -> QuerySet[Draft]:
    return Draft.objects.exclude(task=None)
