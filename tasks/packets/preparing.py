"""Scrubbing and rendering one file. Both sides of every comparison come through here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from blindgrade.documents import (
    PIPELINE_VERSION,
    DocumentError,
    NoScrubber,
    Preview,
    ScrubbedFile,
    ScrubRecord,
    preview_file,
    scrub_file,
)
from tasks import storage
from tasks.jobs.attempts import Attempt
from tasks.models import Blob, Preparation, Rendition, RenditionPart
from tasks.outages import pass_on_outage

_MOST_MEMBERS_NAMED = 10


def prepare(
    *, preparation: Preparation, attempt: Attempt, keep_record: Callable[[ScrubRecord], None]
) -> None:
    """`keep_record` runs in the transaction that ends the job. A record names people, so it is
    kept by the caller, on the unblinded side."""
    own_row = Preparation.objects.filter(pk=preparation.pk)
    with storage.scratch_folder() as scratch, storage.storing_for(own_row) as store:
        folder = Path(scratch)
        original = folder / "original"
        storage.copy_to(preparation.source, original)
        try:
            # Fields print a file's name on the page, so every file is rendered under the same one.
            scrubbed = scrub_file(original, folder, stem="file", extension=preparation.extension)
        except NoScrubber as error:
            _finish_unscrubbed(preparation, attempt, error.extension, cause=str(error))
        else:
            copy = _Copy(preparation, attempt, scrubbed, store)
            copy.finish(folder / "preview", keep_record)


@dataclass(frozen=True)
class _Copy:
    preparation: Preparation
    attempt: Attempt
    scrubbed: ScrubbedFile
    store: Callable[[Path], Blob]

    def finish(self, folder: Path, keep_record: Callable[[ScrubRecord], None]) -> None:
        record = self.scrubbed.record
        causes = []
        if record.unscrubbed and not self.preparation.is_reference:
            causes.append(_name_members(record.unscrubbed))
        is_scrubbed = not causes
        try:
            preview = preview_file(self.scrubbed, folder)
        except DocumentError as error:
            pass_on_outage(error)
            preview = None
            causes.append(str(error))
        # Only now, so that a worker that is killed in the preview leaves nothing in storage.
        download = self.store(self.scrubbed.path)
        blobs = [self.store(part.path) for part in preview.parts] if preview else []
        with self.attempt.finishing(error=" ".join(causes)):
            storage.record([download, *blobs])
            keep_record(record)
            rendition = (
                self._render(preview, download, blobs, held=bool(causes)) if preview else None
            )
            if causes:
                Preparation.objects.filter(pk=self.preparation.pk).update(
                    download_id=download.pk,
                    download_extension=self.scrubbed.format.extension,
                    download_is_scrubbed=is_scrubbed,
                    unreleased=rendition,
                )

    def _render(
        self, preview: Preview, download: Blob, blobs: list[Blob], *, held: bool
    ) -> Rendition:
        outcomes = Rendition.Outcome
        rendition = Rendition.objects.create(
            preparation=None if held else self.preparation,
            pipeline_version=PIPELINE_VERSION,
            outcome=outcomes.UNSCRUBBED if self.scrubbed.record.unscrubbed else outcomes.SCRUBBED,
            extension=self.scrubbed.format.extension,
            media_type=self.scrubbed.format.media_type,
            download_id=download.pk,
            preview_kind=preview.kind,
            preview_layout=preview.layout,
        )
        RenditionPart.objects.bulk_create(
            RenditionPart(
                rendition=rendition, position=position, media_type=part.media_type, blob_id=blob.pk
            )
            for position, (part, blob) in enumerate(zip(preview.parts, blobs, strict=True))
        )
        return rendition


def _name_members(members: tuple[str, ...]) -> str:
    named, more = ", ".join(members[:_MOST_MEMBERS_NAMED]), len(members) - _MOST_MEMBERS_NAMED
    listed = f"{named} and {more} more" if more > 0 else named
    return f"It holds files that could not be scrubbed, and may name their maker: {listed}."


def _finish_unscrubbed(
    preparation: Preparation, attempt: Attempt, extension: str, *, cause: str
) -> None:
    if not preparation.is_reference:
        with attempt.finishing(error=cause):
            Preparation.objects.filter(pk=preparation.pk).update(
                download=preparation.source,
                download_extension=extension,
                download_is_scrubbed=False,
            )
        return
    # Both sides were given this very file, so it cannot tell them apart.
    with attempt.finishing():
        Rendition.objects.create(
            preparation=preparation,
            pipeline_version=PIPELINE_VERSION,
            outcome=Rendition.Outcome.UNSCRUBBED,
            extension=extension,
            download=preparation.source,
        )
