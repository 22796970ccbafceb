"""All that happens to a file before a grader may download it."""

import tempfile
from dataclasses import replace
from pathlib import Path

from blindgrade.documents.cached_values import fill_cached_values
from blindgrade.documents.errors import DocumentError, MachineFault
from blindgrade.documents.formats import Family, Format, identify
from blindgrade.documents.scrubbing.dispatch import naming_the_cause, scrub
from blindgrade.documents.scrubbing.legacy_office import CARRIED_OVER, modernize
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.scrubbed_file import ScrubbedFile


def scrub_whole_file(source: Path, folder: Path, *, extension: str) -> ScrubbedFile:
    """Write the copy in `folder`, in this process. `extension` is the hint for its format."""
    format = identify(source, extension=extension)
    if format.family is Family.LEGACY_OFFICE:
        return _scrub_legacy(source, format, folder)
    copy = folder / f"file{format.extension}"
    return ScrubbedFile(copy, format, scrub(source, copy, format, finish=_compute_values))


def _scrub_legacy(source: Path, format: Format, folder: Path) -> ScrubbedFile:
    notes = Nesting(lambda data, *_: data)
    with tempfile.TemporaryDirectory() as scratch:
        with naming_the_cause(format):
            converted, modern = modernize(source, format, Path(scratch), notes)
        copy = folder / f"file{modern.extension}"
        record = scrub(converted, copy, modern, finish=_compute_values, people=notes.people)
    # The rest of what the converted file lost was LibreOffice's doing, not the author's.
    carried_over = [entry for entry in record.removed if entry.place or entry.what in CARRIED_OVER]
    removed = (*notes.record().removed, *carried_over)
    return ScrubbedFile(copy, modern, replace(record, removed=tuple(dict.fromkeys(removed))))


def _compute_values(copy: Path, format: Format, nesting: Nesting) -> None:
    if format.family is not Family.WORKBOOK:
        return
    before = copy.stat().st_ino
    try:
        fill_cached_values(copy)
    except DocumentError as error:
        if nesting.is_outermost or isinstance(error, MachineFault):
            raise
        nesting.left("Any formulas without values", str(error))
    if copy.stat().st_ino != before:  # it is replaced only if it lacked some
        nesting.removed("Formulas without values", "values were computed")
