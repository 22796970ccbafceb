"""The two steps that every file takes: scrub it, then preview the scrubbed copy."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.passages import read_passages
from blindgrade.documents.previews import dispatch
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.scrubbing.whole_file import ScrubbedFile, scrub_whole_file

PIPELINE_VERSION = 1
"""Rises whenever the same file would be scrubbed or previewed differently."""

logger = logging.getLogger(__name__)


def scrub_file(
    source: Path, folder: Path, *, stem: str, extension: str | None = None
) -> ScrubbedFile:
    """Write a scrubbed copy in `folder`, named `stem` plus the extension of its real format.

    `extension` is a hint for a source whose own name has none. A failure raises DocumentError
    and leaves nothing in `folder`.
    """
    with _draft_folder(folder, step="scrubbed") as draft:
        hint = source.suffix if extension is None else extension
        copy = scrub_whole_file(source, draft, extension=hint)
        return replace(copy, path=copy.path.replace(folder / f"{stem}{copy.format.extension}"))


def preview_file(scrubbed: ScrubbedFile, folder: Path) -> Preview:
    """Write a preview's parts in `folder`. A failure raises DocumentError and leaves none."""
    with _draft_folder(folder, step="previewed") as draft:
        preview = dispatch.preview(scrubbed.path, scrubbed.format, draft)
        parts = tuple(
            replace(part, path=part.path.replace(folder / part.path.name)) for part in preview.parts
        )
        return replace(preview, parts=parts)


def write_passages(scrubbed: ScrubbedFile, target: Path) -> None:
    """Write a file's words to `target`, as one JSON list of a place and a text on each line."""
    with _draft_folder(target.parent, step="read") as draft:
        with (draft / "passages").open("w") as lines:
            for passage in read_passages(scrubbed.path, scrubbed.format):
                print(json.dumps([passage.place, passage.text]), file=lines)
        (draft / "passages").replace(target)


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
