"""From a take to a deliverable. Call these in the transaction that ends the job."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from blindgrade.agent.cleaning import storable
from blindgrade.agent.outcome import Ending
from tasks import storage
from tasks.inference.models import Conversation
from tasks.models import Blob
from tasks.sources.importing.drafts import DeliverableDraft, ListedFile
from tasks.sources.importing.saving import NewDeliverable, save_deliverables
from tasks.sources.models import Origin, Run, Take, TakeFile


@dataclass(frozen=True)
class Work:
    ending: Ending
    text: str
    files: Sequence[tuple[str, Blob]] = ()
    left_behind: Sequence[tuple[str, str]] = ()


def save_take(*, run: Run, conversation: Conversation, work: Work) -> Take:
    storage.record({blob for _, blob in work.files})
    take = Take.objects.create(
        run=run,
        conversation=conversation,
        ending=work.ending.value,
        text=storable(work.text) if work.text.strip() else "",
        left_behind=list(work.left_behind),
    )
    TakeFile.objects.bulk_create(
        TakeFile(take=take, position=position, name=name, blob_id=blob.pk)
        for position, (name, blob) in enumerate(work.files)
    )
    return take


def deliver(*, run: Run, take: Take, judges_reason: str = "") -> None:
    """However the model ended, even with nothing: that is its result, and graders judge it."""
    blobs = {PurePosixPath(file.name): file.blob for file in take.files.select_related("blob")}
    files = [ListedFile(path.name, path, mention="") for path in blobs]
    draft = DeliverableDraft(task_id="", place="", text=take.text, files=files)
    save_deliverables(
        system=run.system,
        sample=run.sample,
        new=[NewDeliverable(draft, draft.fingerprint(blobs), revision=1)],
        versions={draft.task_id: run.version},
        blobs=blobs,
    )
    origin = Origin.objects.get(system=run.system, version=run.version, sample=run.sample)
    Run.objects.filter(pk=run.pk).update(
        origin=origin, chosen=take, judges_reason=storable(judges_reason)
    )
