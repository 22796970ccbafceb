"""The published files that are read, each known by its headings."""

from collections.abc import Iterable
from dataclasses import dataclass

from blindgrade.tables.table import letters_of

ONET_CODE = "O*NET-SOC Code"
ALIASES = {
    # O*NET's headings since its release 30.1, and BLS's before 2019.
    "DWA ID": ["DWA Element ID"],
    "DWA Title": ["DWA Element Name"],
    "IWA ID": ["IWA Element ID"],
    "IWA Title": ["IWA Element Name"],
    "Element ID": ["GWA Element ID"],
    "O_GROUP": ["OCC_GROUP"],
}


@dataclass(frozen=True)
class Kind:
    name: str
    file_name: str
    noun: str
    purpose: str
    columns: tuple[str, ...]
    optional: tuple[str, ...] = ()

    def lacks(self, headings: Iterable[str]) -> list[str]:
        there = set(map(letters_of, headings))
        return [
            column
            for column in self.columns
            if there.isdisjoint(map(letters_of, [column, *ALIASES.get(column, [])]))
        ]


OCCUPATIONS = Kind(
    "occupations",
    "Occupation Data.txt",
    "occupation",
    "Titles and codes",
    (ONET_CODE, "Title", "Description"),
)
TASKS = Kind(
    "tasks",
    "Task Statements.txt",
    "task",
    "O*NET tasks, to tie yours to",
    ("Task ID", ONET_CODE, "Task", "Task Type"),
)
LINKS = Kind(
    "task-activities",
    "Tasks to DWAs.txt",
    "link",
    "Each task’s work activities",
    ("Task ID", "DWA ID"),
)
DETAILED = Kind(
    "detailed-activities",
    "DWA Reference.txt",
    "detailed activity",
    "Detailed work activities",
    ("DWA ID", "DWA Title", "IWA ID"),
)
INTERMEDIATE = Kind(
    "intermediate-activities",
    "IWA Reference.txt",
    "intermediate activity",
    "Intermediate work activities",
    ("IWA ID", "IWA Title", "Element ID"),
)
GENERALIZED = Kind(
    "generalized-activities",
    "Content Model Reference.txt",
    "generalized activity",
    "Generalized work activities",
    ("Element ID", "Element Name", "Description"),
)
WAGES = Kind(
    "wages",
    "national_M20XX_dl.xlsx",
    "wage estimate",
    "Employment and wages, from BLS",
    ("OCC_CODE", "OCC_TITLE", "O_GROUP", "TOT_EMP", "A_MEAN", "H_MEDIAN"),
    ("A_MEDIAN", "AREA_TITLE", "NAICS_TITLE"),
)
KINDS = (OCCUPATIONS, TASKS, LINKS, DETAILED, INTERMEDIATE, GENERALIZED, WAGES)
"""A file is the first of these whose columns it has."""
