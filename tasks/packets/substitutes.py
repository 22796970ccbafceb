"""Renditions that can stand in for a file that could not be prepared."""

from blindgrade.documents import PIPELINE_VERSION
from blindgrade.errors import Refusal
from tasks.models import Preparation, Rendition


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
