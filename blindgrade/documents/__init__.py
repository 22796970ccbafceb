"""Scrubbing a file of its provenance, and making a preview of the scrubbed copy."""

from blindgrade.documents.errors import DocumentError, NoScrubber
from blindgrade.documents.formats import Format, identify
from blindgrade.documents.pipeline import PIPELINE_VERSION, ScrubbedFile, preview_file, scrub_file
from blindgrade.documents.previews.markdown import markdown_to_html
from blindgrade.documents.previews.result import Preview

__all__ = [
    "PIPELINE_VERSION",
    "DocumentError",
    "Format",
    "NoScrubber",
    "Preview",
    "ScrubbedFile",
    "identify",
    "markdown_to_html",
    "preview_file",
    "scrub_file",
]
