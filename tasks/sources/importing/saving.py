"""Write drafts to the database in bulk. Call everything here inside `import_transaction`."""

import contextlib
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from django.db import connection, transaction

from accounts.occupations import occupation_titled
from tasks import storage
from tasks.models import (
    Deliverable,
    DeliverableFile,
    ReferenceFile,
    RubricItem,
    Task,
    TaskSet,
    TaskVersion,
)
from tasks.sources.importing.drafts import Blobs, DeliverableDraft, TaskDraft
from tasks.sources.models import EXPERT, Origin, System

_IMPORT_LOCK = int.from_bytes(b"bgimport")
_BATCH = 1000


@contextlib.contextmanager
def import_transaction() -> Iterator[None]:
    """One import writes at a time, so what it reads here stays true until it commits."""
    with transaction.atomic():
        if connection.vendor == "postgresql":  # SQLite's transactions already exclude each other
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_IMPORT_LOCK])
        yield


@dataclass(frozen=True)
class NewVersion:
    draft: TaskDraft
    fingerprint: str
    follows: TaskVersion | None


@dataclass(frozen=True)
class NewDeliverable:
    draft: DeliverableDraft
    fingerprint: str
    revision: int


def save_versions(
    *, task_set: TaskSet, new: list[NewVersion], blobs: Blobs
) -> dict[str, TaskVersion]:
    storage.record({blobs[file.path] for item in new for file in item.draft.reference_files})
    titles = dict.fromkeys(item.draft.occupation for item in new)
    occupations = {title: occupation_titled(title) for title in titles if title}
    tasks = [
        item.follows.task
        if item.follows
        else Task(task_set=task_set, external_id=item.draft.task_id, identity=_identity(item.draft))
        for item in new
    ]
    Task.objects.bulk_create([task for task in tasks if task.pk is None], _BATCH)
    versions = {
        task.external_id: TaskVersion(
            task=task,
            number=item.follows.number + 1 if item.follows else 1,
            fingerprint=item.fingerprint,
            prompt=item.draft.prompt,
            short_prompt=item.draft.short_prompt,
            sector=item.draft.sector,
            occupation=occupations.get(item.draft.occupation),
            expert_hours=item.draft.expert_hours,
            expert_cost=item.draft.expert_cost,
        )
        for item, task in zip(new, tasks, strict=True)
    }
    TaskVersion.objects.bulk_create(versions.values(), _BATCH)
    saved = [(item.draft, versions[item.draft.task_id].pk) for item in new]
    references = (
        ReferenceFile(version_id=pk, position=position, name=file.name, blob=blobs[file.path])
        for draft, pk in saved
        for position, file in enumerate(draft.reference_files)
    )
    ReferenceFile.objects.bulk_create(references, _BATCH)
    rubric_items = (
        RubricItem(
            version_id=pk,
            position=position,
            external_id=item.external_id,
            score=item.score,
            criterion=item.text,
            details=item.details,
        )
        for draft, pk in saved
        for position, item in enumerate(draft.rubric)
    )
    RubricItem.objects.bulk_create(rubric_items, _BATCH)
    return versions


def save_system(name: str) -> System:
    kind = System.Kind.EXPERT if name == EXPERT else System.Kind.IMPORTED
    return System.objects.get_or_create(name=name, defaults={"kind": kind})[0]


def save_deliverables(
    *,
    system: System,
    sample: int,
    new: list[NewDeliverable],
    versions: dict[str, TaskVersion],
    blobs: Blobs,
) -> None:
    storage.record({blobs[file.path] for item in new for file in item.draft.files})
    saved = [
        (item, Deliverable(version=versions[item.draft.task_id], text=item.draft.text))
        for item in new
    ]
    Deliverable.objects.bulk_create([deliverable for _, deliverable in saved], _BATCH)
    files = (
        DeliverableFile(
            deliverable=deliverable,
            position=position,
            extension=file.extension,
            blob=blobs[file.path],
        )
        for item, deliverable in saved
        for position, file in enumerate(item.draft.files)
    )
    DeliverableFile.objects.bulk_create(files, _BATCH)
    origins = (
        Origin(
            deliverable=deliverable,
            version=deliverable.version,
            system=system,
            sample=sample,
            revision=item.revision,
            fingerprint=item.fingerprint,
            file_names=[file.name for file in item.draft.files],
        )
        for item, deliverable in saved
    )
    Origin.objects.bulk_create(origins, _BATCH)


def _identity(draft: TaskDraft) -> str:
    words = [draft.task_id, *draft.prompt.split()]
    return hashlib.sha256(" ".join(words).encode()).hexdigest()
