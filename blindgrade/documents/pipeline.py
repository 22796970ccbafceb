"""The two steps that every file takes: scrub it, then preview the scrubbed copy."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from blindgrade.documents.cached_values import fill_cached_values
from blindgrade.documents.errors import DocumentError
from blindgrade.documents.formats import Family, Format, identify
from blindgrade.documents.previews.image import preview_image
from blindgrade.documents.previews.pages import preview_document, preview_pdf, preview_slides
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.previews.text import preview_markdown, preview_text
from blindgrade.documents.previews.workbook import preview_table, preview_workbook
from blindgrade.documents.scrubbing import scrub

PIPELINE_VERSION = 1
"""Rises whenever the same file would be scrubbed or previewed differently."""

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

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScrubbedFile:
    path: Path
    format: Format


def scrub_file(
    source: Path, folder: Path, *, stem: str, extension: str | None = None
) -> ScrubbedFile:
    """Write a scrubbed copy in `folder`, named `stem` plus the extension of its real format.

    `extension` is a hint for a source whose own name has none. A failure raises DocumentError
    and leaves nothing in `folder`.
    """
    with _draft_folder(folder, step="scrubbed") as draft:
        format = identify(source, extension=extension)
        copy = draft / f"file{format.extension}"
        scrub(source, copy, format)
        if format.family is Family.WORKBOOK:
            fill_cached_values(copy)
        return ScrubbedFile(copy.replace(folder / f"{stem}{format.extension}"), format)


def preview_file(scrubbed: ScrubbedFile, folder: Path) -> Preview:
    """Write a preview's parts in `folder`. A failure raises DocumentError and leaves none."""
    previewer = PREVIEWERS.get(scrubbed.format.family)
    if previewer is None:
        raise DocumentError(f"There is no preview for {scrubbed.format.extension} files.")
    with _draft_folder(folder, step="previewed") as draft:
        preview = previewer(scrubbed.path, draft)
        parts = tuple(
            replace(part, path=part.path.replace(folder / part.path.name)) for part in preview.parts
        )
        return replace(preview, parts=parts)


@contextmanager
def _draft_folder(folder: Path, *, step: str) -> Iterator[Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".draft-") as draft:
            yield Path(draft)
    except DocumentError:
        raise
    except Exception as error:
        # Parsers fail in every way on a damaged file, and their messages may quote a path.
        logger.debug("A file could not be %s", step, exc_info=True)
        cause = error.strerror if isinstance(error, OSError) else None
        cause = cause or f"it seems to be damaged ({type(error).__name__})"
        raise DocumentError(f"The file could not be {step}: {cause}.") from error
