"""Which published files have been imported, and of which release."""

from dataclasses import dataclass

from tasks.occupations import gdpval
from tasks.occupations.kinds import KINDS, WAGES, Kind
from tasks.occupations.models import ImportedFile


@dataclass(frozen=True)
class Releases:
    onet: str
    """Such as "O*NET 30.1 Database"."""
    wages: str
    """Such as "May 2024"."""


def imported_files() -> list[tuple[Kind, ImportedFile | None]]:
    files = ImportedFile.objects.in_bulk(field_name="kind")
    return [(kind, files.get(kind.name)) for kind in KINDS]


def lacking() -> list[Kind]:
    return [kind for kind, file in imported_files() if file is None]


def releases() -> Releases:
    files = {kind: file for kind, file in imported_files() if file}
    wages = files.pop(WAGES, None)
    releases = " and ".join(sorted({file.release for file in files.values()} - {""}))
    return Releases(
        onet=" ".join(filter(None, ["O*NET", releases, "Database"])),
        wages=(wages.release or wages.name) if wages else gdpval.RELEASE,
    )
