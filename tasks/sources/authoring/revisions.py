"""Freezing a draft for review."""

from django.db import transaction

from accounts.occupations import occupation_titled
from blindgrade.errors import Refusal
from blindgrade.tables.cells import is_nothing
from tasks.sources.authoring.completeness import gaps_in
from tasks.sources.authoring.contributors import as_published
from tasks.sources.authoring.models import Draft, Revision, RevisionFile
from tasks.sources.authoring.rubric import hours_in, written_items
from tasks.sources.authoring.sightings import locked
from tasks.sources.importing.bundles import composed


@transaction.atomic
def freeze(*, draft: Draft) -> Revision:
    """Copy a complete draft to its next revision, and put it in review. The caller audits."""
    current = locked(draft)
    if not current.is_editable:
        raise Refusal("This task has been handed in already.")
    if gaps := gaps_in(current):
        raise Refusal("\n".join(["This task is not ready yet.", *(gap.advice for gap in gaps)]))
    revision = Revision.objects.create(
        draft=draft,
        number=current.revisions.count() + 1,
        title=_on_one_line(current.title),
        prompt=current.prompt.strip(),
        # An import reads "N/A" as empty, and the set's own export must import unchanged.
        short_prompt="" if is_nothing(current.short_prompt) else current.short_prompt.strip(),
        sector=_on_one_line(current.sector),
        occupation=occupation_titled(as_published(current.occupation)),
        deliverable_text=current.deliverable_text.strip(),
        onet_tasks=current.onet_tasks,
        hours=hours_in(current.hours),
        difficulty=int(current.difficulty),
        rubric=[
            {"score": item.points, "criterion": item.criterion.strip()}
            for item in written_items(current)
        ],
    )
    RevisionFile.objects.bulk_create(
        RevisionFile(
            revision=revision,
            kind=kind,
            position=position,
            name=file.name,
            blob_id=file.blob_id,
            preparation_id=file.preparation_id,
        )
        for kind in RevisionFile.Kind
        for position, file in enumerate(current.files.filter(kind=kind))
    )
    draft.state, draft.reply = Draft.State.IN_REVIEW, ""
    draft.save(update_fields=["state", "reply"])
    return revision


def _on_one_line(text: str) -> str:
    return composed(" ".join(text.split()))
