"""Renditions that can stand in for a file that could not be prepared."""

from blindgrade.documents import PIPELINE_VERSION
from blindgrade.errors import Refusal
from tasks.models import Preparation, Rendition, RenditionPart


def create_unopenable() -> Rendition:
    """Graders are told that the file cannot be opened, and get none of its bytes."""
    return Rendition.objects.create(
        outcome=Rendition.Outcome.UNOPENABLE, pipeline_version=PIPELINE_VERSION
    )


def create_download_only(*, preparation: Preparation) -> Rendition:
    """A renamed download with no preview. Only a type with no scrubber goes unscrubbed."""
    if preparation.download_id is None:
        raise Refusal("This file could not be scrubbed, so graders may not download it.")
    scrubbed = preparation.download_is_scrubbed
    return Rendition.objects.create(
        outcome=Rendition.Outcome.SCRUBBED if scrubbed else Rendition.Outcome.UNSCRUBBED,
        pipeline_version=PIPELINE_VERSION,
        extension=preparation.download_extension,
        download_id=preparation.download_id,
    )


def preview_and_download(*, preparation: Preparation) -> Rendition:
    """Shown as any other file is, with the unscrubbed files inside it in the download."""
    if preparation.unreleased is None:
        raise Refusal("This file has no preview to pass on.")
    return preparation.unreleased


def create_without_download(*, preparation: Preparation) -> Rendition:
    """The file's type, and its preview if it has one. Graders get none of its bytes."""
    if preparation.download_id is None or preparation.download_is_scrubbed:
        raise Refusal("Only a file that lacks a scrubber can be shown without its download.")
    previewed = preparation.unreleased
    rendition = Rendition.objects.create(
        outcome=Rendition.Outcome.NO_DOWNLOAD,
        pipeline_version=PIPELINE_VERSION,
        extension=preparation.download_extension,
        preview_kind=previewed.preview_kind if previewed else "",
        preview_layout=previewed.preview_layout if previewed else {},
    )
    parts = previewed.parts.values("position", "media_type", "blob_id") if previewed else ()
    RenditionPart.objects.bulk_create(RenditionPart(rendition=rendition, **part) for part in parts)
    return rendition
