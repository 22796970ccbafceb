"""An approved revision becomes a task. Until then there is nothing that a study could hold."""

import dataclasses
from pathlib import PurePosixPath

from django.db import transaction

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from tasks.models import Blob, TaskVersion
from tasks.occupations.facts import facts_for
from tasks.occupations.tying import set_ties
from tasks.sources.authoring.models import Draft, Publication, Revision, RevisionFile
from tasks.sources.authoring.sightings import locked, write_conflicts
from tasks.sources.importing import saving
from tasks.sources.importing.drafts import DeliverableDraft, ListedFile, TaskDraft, stored_file
from tasks.sources.importing.rubrics import Criterion
from tasks.sources.models import EXPERT, Origin


@transaction.atomic
def publish(*, revision: Revision, actor: Person | None) -> TaskVersion:
    """Call on the last approval. It sets the draft to approved; a repeat changes nothing.

    A revision that changes only the deliverable keeps the version, and so the models' work on it.
    """
    draft = locked(revision.draft)
    if done := Publication.objects.filter(revision=revision).first():
        return done.version
    if draft.state != Draft.State.IN_REVIEW or draft.revisions.last() != revision:
        raise Refusal("Only the revision that is in review can be approved.")
    if actor == draft.author:
        raise Refusal("Nobody approves their own task.")
    with saving.import_transaction():
        version = _version_for(revision, draft)
        _save_deliverable(revision, draft, version)
        Publication.objects.create(revision=revision, version=version)
        for row in (draft, revision.draft):
            row.task, row.state, row.is_withdrawn = version.task, Draft.State.APPROVED, False
        draft.save(update_fields=["task", "state", "is_withdrawn"])
        write_conflicts(draft)
    earlier = draft.revisions.filter(publication__isnull=False).exclude(pk=revision.pk).last()
    # An administrator may have mended the ties since, so they stay unless the author changed them.
    if set(revision.onet_tasks) != set(earlier.onet_tasks if earlier else ()):
        set_ties(task=version.task, numbers=revision.onet_tasks, actor=actor)
    audit.record(
        "task.published",
        actor=actor,
        task_set=draft.task_set_id,
        task=version.task_id,
        revision=revision.number,
    )
    return version


def approved_revision(draft: Draft) -> Revision | None:
    """The one that stands, whatever is being written or reviewed."""
    return draft.revisions.filter(publication__isnull=False).last() if draft.is_in_set else None


def _version_for(revision: Revision, draft: Draft) -> TaskVersion:
    old = draft.task_set.newest_versions().filter(task__external_id=draft.external_id).first()
    blobs: dict[PurePosixPath, Blob] = {}
    task = TaskDraft(
        task_id=draft.external_id,
        prompt=revision.prompt,
        short_prompt=revision.short_prompt,
        sector=revision.sector,
        occupation=revision.occupation.title,
        expert_hours=revision.hours,
        expert_cost=old.expert_cost if old else None,
        reference_files=_files_of(revision, RevisionFile.Kind.REFERENCE, blobs),
        rubric=[Criterion(float(item["score"]), item["criterion"]) for item in revision.rubric],
    )
    # Compared at the old cost, so that newer wages alone make no new version.
    if old and not draft.is_withdrawn and old.fingerprint == task.fingerprint(blobs):
        return old
    task = dataclasses.replace(task, expert_cost=_cost_of(revision))
    new = saving.NewVersion(task, task.fingerprint(blobs), old, task.identity())
    saved = saving.save_versions(task_set=draft.task_set, new=[new], blobs=blobs)
    return TaskVersion.objects.get(pk=saved[task.task_id].pk)


def _cost_of(revision: Revision) -> float | None:
    facts = facts_for(revision.occupation.title)
    value = facts.value_of(revision.hours) if facts else None
    return None if value is None else round(value, 2)


def _save_deliverable(revision: Revision, draft: Draft, version: TaskVersion) -> None:
    blobs: dict[PurePosixPath, Blob] = {}
    files = _files_of(revision, RevisionFile.Kind.DELIVERABLE, blobs)
    work = DeliverableDraft(draft.external_id, "", revision.deliverable_text, files)
    system, fingerprint = saving.save_system(EXPERT), work.fingerprint(blobs)
    old = Origin.current().filter(version=version, system=system, sample=1).first()
    if old and old.fingerprint == fingerprint:
        return
    new = saving.NewDeliverable(work, fingerprint, old.revision + 1 if old else 1, draft.author_id)
    saving.save_deliverables(
        system=system, sample=1, new=[new], versions={work.task_id: version}, blobs=blobs
    )


def _files_of(revision: Revision, kind: str, blobs: dict[PurePosixPath, Blob]) -> list[ListedFile]:
    files = revision.files.filter(kind=kind).select_related("blob")
    return [stored_file(file.name, file.blob, blobs) for file in files]
