"""The table `rankings`: a row for each deliverable in each judgment."""

from typing import NamedTuple

from grading.results.exports.columns import Columns, Sheet, listed, sheet, through
from grading.results.exports.entries import Entry, entries_of
from grading.results.exports.rubrics import Rubrics
from grading.results.exports.shared import JUDGMENT, SIDE, caveats, is_guessed, provenance
from grading.results.loading import Results
from grading.results.unblinding import Side
from grading.workspace.answers.rubric import Score


class _Placing(NamedTuple):
    judged: Entry
    side: Side
    score: Score | None


def table(results: Results, by: str) -> Sheet:
    study = results.study
    columns: Columns[_Placing] = {
        **through(lambda row: row.judged, JUDGMENT),
        **through(lambda row: row.side, SIDE),
        "is_baseline": lambda row: row.side.is_baseline,
        "rank": lambda row: 1 + sum(other.rank < row.side.rank for other in row.judged.sides),
        "deliverables": lambda row: len(row.judged.sides),
        "reasons": lambda row: listed(row.side.reasons),
        "severity": lambda row: row.side.severity,
        "rubric_points": lambda row: row.score.points if row.score else None,
        "rubric_points_possible": lambda row: row.score.possible if row.score else None,
        "rubric_items_not_judged": lambda row: row.score.not_judged if row.score else None,
        "guessed": lambda row: is_guessed(row.judged, row.side),
        **through(lambda row: row.judged, caveats(study)),
        **provenance(results),
    }
    rubrics = Rubrics(study)
    rows = (
        _Placing(judged, side, rubrics.score(judged, side))
        for judged in entries_of(results, marks=True)
        for side in judged.sides
    )
    return sheet(columns, rows)
