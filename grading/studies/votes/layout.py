"""The headings and sheets of a file of votes, for the upload page to offer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from blindgrade.errors import Refusal
from blindgrade.tables import Heading, UnclearTable
from blindgrade.tables.table import FaultyFormulas
from grading.studies.votes.reading import table_at


@dataclass(frozen=True)
class Layout:
    headings: Sequence[Heading] = ()
    sheets: Sequence[str] = ()
    mapping: Mapping[str, str] = field(default_factory=dict)
    """This and `sheet` are those of the user's choices that fit the file."""
    sheet: str = ""


def layout_of(path: Path, *, mapping: Mapping[str, str], sheet: str) -> Layout:
    """Choices that were made for another file, or for another sheet, are dropped."""
    try:
        table = table_at(path, mapping, sheet)
        return Layout(table.headings, table.sheets, mapping, sheet)
    except FaultyFormulas as refusal:
        return Layout(refusal.table.headings, refusal.table.sheets, mapping, sheet)
    except UnclearTable as refusal:
        headings, sheets = refusal.headings, refusal.sheets
    except Refusal:
        return Layout(mapping=mapping, sheet=sheet)
    if sheet and sheet not in sheets:
        return layout_of(path, mapping=mapping, sheet="")
    if not headings:  # several sheets will do, and the choice of columns must outlast that
        return Layout([Heading(*pair) for pair in mapping.items()], sheets, mapping, sheet)
    texts = {heading.text for heading in headings}
    if mapping.keys() - texts:
        fitting = {text: column for text, column in mapping.items() if text in texts}
        return layout_of(path, mapping=fitting, sheet=sheet)
    return Layout(headings, sheets, mapping, sheet)
