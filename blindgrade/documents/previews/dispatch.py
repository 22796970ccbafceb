"""Hand a scrubbed file to the previewer of its family."""

from collections.abc import Callable
from pathlib import Path

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.formats import Family, Format
from blindgrade.documents.previews.image import preview_image
from blindgrade.documents.previews.pages import preview_document, preview_pdf, preview_slides
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.previews.text import preview_markdown, preview_text
from blindgrade.documents.previews.workbook import preview_table, preview_workbook

PREVIEWERS: dict[Family, Callable[[Path, Path], Preview]] = {
    Family.DOCUMENT: preview_document,
    Family.SLIDES: preview_slides,
    Family.PDF: preview_pdf,
    Family.WORKBOOK: preview_workbook,
    Family.TABLE: preview_table,
    Family.IMAGE: preview_image,
    Family.MARKDOWN: preview_markdown,
    Family.TEXT: preview_text,
}


def preview(path: Path, format: Format, folder: Path) -> Preview:
    """Write the parts of a preview straight into `folder`, in this process."""
    previewer = PREVIEWERS.get(format.family)
    if previewer is None:
        raise DocumentError(f"There is no preview for {format.extension} files.")
    return previewer(path, folder)
