"""Scrubbing and rendering one file. Both sides of every comparison come through here."""

from pathlib import Path

from blindgrade.documents import (
    PIPELINE_VERSION,
    DocumentError,
    NoScrubber,
    ScrubbedFile,
    identify,
    preview_file,
    scrub_file,
)
from tasks import storage
from tasks.jobs.attempts import Attempt
from tasks.models import Blob, Preparation, Rendition, RenditionPart


def prepare(*, preparation: Preparation, attempt: Attempt) -> None:
    with storage.scratch_folder() as scratch:
        folder = Path(scratch)
        original = folder / "original"
        storage.copy_to(preparation.source, original)
        try:
            # Fields print a file's name on the page, so every file is rendered under the same one.
            scrubbed = scrub_file(original, folder, stem="file", extension=preparation.extension)
        except NoScrubber as error:
            extension = identify(original, extension=preparation.extension).extension
            _finish_unscrubbed(preparation, attempt, extension, cause=str(error))
        else:
            _finish_scrubbed(preparation, attempt, scrubbed, folder / "preview")


def _finish_scrubbed(
    preparation: Preparation, attempt: Attempt, scrubbed: ScrubbedFile, folder: Path
) -> None:
    download = storage.store_file(scrubbed.path)
    folder.mkdir()
    try:
        preview = preview_file(scrubbed, folder)
    except DocumentError as error:
        _hold(preparation, attempt, str(error), download, scrubbed.format.extension, scrubbed=True)
        return
    blobs = [storage.store_file(part.path) for part in preview.parts]
    with attempt.finishing():
        storage.record([download, *blobs])
        rendition = Rendition.objects.create(
            preparation=preparation,
            pipeline_version=PIPELINE_VERSION,
            outcome=Rendition.Outcome.SCRUBBED,
            extension=scrubbed.format.extension,
            media_type=scrubbed.format.media_type,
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


def _finish_unscrubbed(
    preparation: Preparation, attempt: Attempt, extension: str, *, cause: str
) -> None:
    if not preparation.is_reference:
        _hold(preparation, attempt, cause, preparation.source, extension, scrubbed=False)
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


def _hold(
    preparation: Preparation,
    attempt: Attempt,
    cause: str,
    download: Blob,
    extension: str,
    *,
    scrubbed: bool,
) -> None:
    with attempt.finishing(error=cause):
        storage.record([download])
        Preparation.objects.filter(pk=preparation.pk).update(
            download_id=download.pk, download_extension=extension, download_is_scrubbed=scrubbed
        )
