"""Scrubbing a file of its provenance, and making a preview of the scrubbed copy."""

from blindgrade.documents.errors import DocumentError, NoScrubber
from blindgrade.documents.formats import Format, identify
from blindgrade.documents.pipeline import PIPELINE_VERSION, preview_file, scrub_file, write_passages
from blindgrade.documents.previews.markdown import markdown_to_html
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.scrubbing.record import ScrubRecord
from blindgrade.documents.scrubbing.scrubbed_file import ScrubbedFile

__all__ = [
    "PIPELINE_VERSION",
    "DocumentError",
    "Format",
    "NoScrubber",
    "Preview",
    "ScrubRecord",
    "ScrubbedFile",
    "identify",
    "markdown_to_html",
    "preview_file",
    "scrub_file",
    "write_passages",
]
