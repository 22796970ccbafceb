"""The steps that every file takes: scrub it, then preview and read the scrubbed copy."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from blindgrade.documents.errors import DocumentError, NoScrubber
from blindgrade.documents.formats import check_size
from blindgrade.documents.known_formats import BY_EXTENSION
from blindgrade.documents.previews.result import Part, Preview
from blindgrade.documents.scrubbing.record import ScrubRecord
from blindgrade.documents.scrubbing.scrubbed_file import ScrubbedFile
from blindgrade.documents.workshop import Tray, run_step

PIPELINE_VERSION = 2
"""Rises whenever the same file would be scrubbed or previewed differently."""


def scrub_file(
    source: Path, folder: Path, *, stem: str, extension: str | None = None
) -> ScrubbedFile:
    """Write a scrubbed copy in `folder`, named `stem` plus the extension of its real format.

    `extension` is a hint for a source whose own name has none. A failure raises DocumentError
    and leaves nothing in `folder`.
    """
    hint = source.suffix if extension is None else extension
    with _step("scrubbed", source, folder, name="original", extension=hint) as (tray, draft):
        format = BY_EXTENSION[tray.result["extension"]]
        if "no_scrubber" in tray.result:
            refusal = NoScrubber(tray.result["no_scrubber"])
            refusal.extension = format.extension
            raise refusal
        copy = tray.take(tray.result["name"], draft / "copy")
        record = ScrubRecord.from_json(tray.result["record"])
        return ScrubbedFile(copy.replace(folder / f"{stem}{format.extension}"), format, record)


def preview_file(scrubbed: ScrubbedFile, folder: Path) -> Preview:
    """Write a preview's parts in `folder`. A failure raises DocumentError and leaves none."""
    withheld = scrubbed.record.originals
    with _step_on_copy("previewed", scrubbed, folder, withheld=withheld) as (tray, draft):
        listed = tray.result["parts"]
        for copy in [tray.take(name, draft / name) for name in dict(listed)]:
            copy.replace(folder / copy.name)
        parts = tuple(Part(folder / name, media_type) for name, media_type in listed)
        return Preview(tray.result["kind"], tray.result["layout"], parts)


def write_passages(scrubbed: ScrubbedFile, target: Path) -> None:
    """Write a file's words to `target`, as one JSON list of a place and a text on each line.

    The text is null for something that may hold words and is not read, such as a picture.
    """
    with _step_on_copy("read", scrubbed, target.parent) as (tray, draft):
        tray.take(tray.result["name"], draft / "copy").replace(target)


@contextmanager
def _step_on_copy(
    step: str, scrubbed: ScrubbedFile, folder: Path, **arguments: Any
) -> Iterator[tuple[Tray, Path]]:
    # Fields print a file's name on the page, so every file is opened under the same one.
    extension = scrubbed.format.extension
    with _step(
        step, scrubbed.path, folder, name=f"file{extension}", extension=extension, **arguments
    ) as made:
        yield made


@contextmanager
def _step(
    step: str, source: Path, folder: Path, *, name: str, **arguments: Any
) -> Iterator[tuple[Tray, Path]]:
    """Yields what the step made, and a folder in which to gather it before it counts."""
    try:
        check_size(source.stat().st_size)
        folder.mkdir(parents=True, exist_ok=True)
        with (
            run_step(step, source, name=name, **arguments) as tray,
            TemporaryDirectory(dir=folder, prefix=".draft-") as draft,
        ):
            yield tray, Path(draft)
    except OSError as error:
        raise DocumentError(f"The file could not be {step}: {error.strerror}.") from error
