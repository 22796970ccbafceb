"""All that happens to a file before a grader may download it."""

from dataclasses import dataclass, field
from pathlib import Path

from blindgrade.documents.cached_values import fill_cached_values
from blindgrade.documents.formats import Family, Format, identify
from blindgrade.documents.scrubbing.dispatch import scrub
from blindgrade.documents.scrubbing.record import ScrubRecord


@dataclass(frozen=True)
class ScrubbedFile:
    path: Path
    format: Format
    record: ScrubRecord = field(default_factory=ScrubRecord)


def scrub_whole_file(source: Path, folder: Path, *, extension: str) -> ScrubbedFile:
    """Write the copy in `folder`, in this process. `extension` is the hint for its format."""
    format = identify(source, extension=extension)
    copy = folder / f"file{format.extension}"
    record = scrub(source, copy, format)
    if format.family is Family.WORKBOOK:
        fill_cached_values(copy)
    return ScrubbedFile(copy, format, record)
