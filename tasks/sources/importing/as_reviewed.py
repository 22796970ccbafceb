"""Tasks written here are published with the files that their reviewers saw.

The uploads' own names, properties and comments can name an author, and nobody has checked them.
"""

from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePosixPath

from tasks.models import Blob, Rendition, TaskVersion
from tasks.sources.authoring.models import Draft, RevisionFile
from tasks.sources.importing.drafts import DeliverableDraft, ListedFile, TaskDraft, stored_file
from tasks.sources.importing.loading import load_deliverables, load_tasks
from tasks.sources.models import EXPERT, Origin

_REFERENCE, _DELIVERABLE = RevisionFile.Kind.REFERENCE, RevisionFile.Kind.DELIVERABLE


class AsReviewed:
    """Other tasks pass through unchanged. The scrubbed copies are added to `blobs`."""

    def __init__(self, task_ids: Collection[str], blobs: dict[PurePosixPath, Blob]) -> None:
        written = Draft.objects.exclude(task=None).values_list("external_id", flat=True)
        self.written_here = set(written).intersection(task_ids)
        self.unscrubbed: dict[str, None] = {}
        """The ids of those with a file that has no scrubbed copy, which goes as it came."""
        self._blobs = blobs
        self._copies: dict[tuple[str, str], tuple[Blob, str]] = {}
        files = RevisionFile.objects.filter(
            revision__publication__isnull=False,
            preparation__rendition__outcome=Rendition.Outcome.SCRUBBED,
        ).select_related("preparation__rendition__download")
        for file in files.order_by("pk") if self.written_here else ():
            if download := (rendition := file.preparation.rendition).download:
                for blob_id in (file.blob_id, download.pk):  # a copy's files may be these already
                    self._copies.setdefault((file.kind, blob_id), (download, rendition.extension))

    def task(self, task: TaskDraft) -> TaskDraft:
        """Reference files keep their names, since the request cites them."""
        if task.task_id not in self.written_here:
            return task
        files = [self._copy(task.task_id, _REFERENCE, file) for file in task.reference_files]
        return replace(task, reference_files=files)

    def work(self, work: DeliverableDraft) -> DeliverableDraft:
        if work.task_id not in self.written_here:
            return work
        files = [
            self._copy(work.task_id, _DELIVERABLE, replace(file, name=name))
            for number, file in enumerate(work.files, 1)
            for name in [f"deliverable-{number}{file.extension}"]
        ]
        return replace(work, files=files)

    def _copy(self, task_id: str, kind: str, file: ListedFile) -> ListedFile:
        if (found := self._copies.get((kind, self._blobs[file.path].pk))) is None:
            self.unscrubbed[task_id] = None
            return file
        (blob, extension), name = found, file.name
        if extension != file.extension:
            name = name[: len(name) - len(file.extension)] + extension
        return stored_file(name, blob, self._blobs)


def fingerprints_as_approved(task_ids: Collection[str]) -> dict[tuple[str, str], str]:
    """From a task's id and a fingerprint in a public export, to the one that was approved."""
    blobs: dict[PurePosixPath, Blob] = {}
    reviewed, found = AsReviewed(task_ids, blobs), {}
    originals = Draft.objects.exclude(task=None).values_list("external_id", "task")
    for task_id, original in (row for row in originals if row[0] in reviewed.written_here):
        for version in TaskVersion.objects.filter(task=original).order_by("number"):
            task = reviewed.task(load_tasks([version.pk], blobs)[task_id])
            found[task_id, task.fingerprint(blobs)] = version.fingerprint
        origins = Origin.objects.filter(version__task=original, system__name=EXPERT, sample=1)
        for origin in origins.order_by("pk"):
            work = reviewed.work(load_deliverables([origin.deliverable_id], blobs)[task_id])
            found[task_id, work.fingerprint(blobs)] = origin.fingerprint
    return found
