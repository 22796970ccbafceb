"""The table `notes`: a row for each note that a grader pinned."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from grading.results.exports.columns import Columns, Sheet, fitted, sheet, through
from grading.results.exports.entries import Entry, entries_of
from grading.results.exports.shared import JUDGMENT, caveats, label_of, provenance
from grading.results.loading import Results
from grading.results.unblinding import Side


@dataclass(frozen=True)
class _Note:
    judged: Entry
    side: Side | None
    """None for a reference file, and for a note that is pinned nowhere."""
    note: Mapping[str, Any]


def table(results: Results, by: str) -> Sheet:
    study = results.study
    columns: Columns[_Note] = {
        **through(lambda row: row.judged, JUDGMENT),
        "label": lambda row: label_of(row.note, row.side),
        "system": lambda row: row.side.system if row.side else "",
        "sample": lambda row: row.side.sample if row.side else None,
        "file": lambda row: row.note["file"],
        "place": lambda row: row.note["place"],
        "text": lambda row: fitted(row.note["text"]),
        **through(lambda row: row.judged, caveats(study)),
        **provenance(results),
    }
    noted = results.standing.exclude(notes=[])
    rows = (
        _Note(judged, judged.side_at(note["position"]), note)
        for judged in entries_of(results, noted, words=True)
        for note in judged.notes
    )
    return sheet(columns, rows)
