"""The table `judgments`: a row for each pair that a judgment implies."""

from typing import NamedTuple

from grading.results.exports.columns import Columns, Sheet, constant, listed, moment, sheet, whole
from grading.results.exports.entries import Entry, entries_of
from grading.results.exports.shared import guess_of, notes_in_words, provenance
from grading.results.grades import LOSS, TIE, WIN, Pair
from grading.results.loading import Results

_SCORES = {WIN: 1, TIE: 0.5, LOSS: 0}


class _Row(NamedTuple):
    judged: Entry
    pair: Pair


def table(results: Results, by: str) -> Sheet:
    columns: Columns[_Row] = {
        "judgment_id": lambda row: row.judged.id,
        "task_id": lambda row: row.judged.task_id,
        "sector": lambda row: row.judged.sector,
        "occupation": lambda row: row.judged.occupation or "",
        "system": lambda row: row.pair.own.system,
        "sample": lambda row: row.pair.own.sample,
        "baseline": lambda row: row.pair.other.system,
        "baseline_sample": lambda row: row.pair.other.sample,
        "grader": lambda row: row.judged.grader,
        "shown_as_a": lambda row: row.pair.shown[0].system,
        "shown_as_b": lambda row: row.pair.shown[1].system,
        "verdict": lambda row: row.pair.verdict,
        "outcome": lambda row: row.pair.outcome,
        "score": lambda row: _SCORES[row.pair.outcome],
        "critique": lambda row: row.judged.critique,
        "exposure": lambda row: row.judged.exposure,
        "submitted_at": lambda row: moment(row.judged.submitted_at),
        "synthetic": constant(results.study.task_set.synthetic),
        "excluded": lambda row: bool(row.judged.excluded),
        "notes": lambda row: notes_in_words(row.judged),
        "confidence": lambda row: row.judged.confidence,
        "specification": lambda row: row.judged.specification,
        "reasons": lambda row: listed(row.pair.loser.reasons) if row.pair.loser else "",
        "severity": lambda row: row.pair.loser.severity if row.pair.loser else "",
        "guess": lambda row: guess_of(row.judged),
        "guess_named": _guess_named,
        "active_seconds": lambda row: whole(row.judged.active_seconds),
        "corrected": lambda row: row.judged.supersedes_id is not None,
        "excluded_because": lambda row: listed(row.judged.excluded),
        "against_baseline": lambda row: row.pair.other.is_baseline,
        "deliverables": lambda row: len(row.judged.sides),
        "system_label": lambda row: row.pair.own.label,
        "baseline_label": lambda row: row.pair.other.label,
        **provenance(results),
    }
    judgments = entries_of(results, words=True)
    return sheet(columns, (_Row(judged, pair) for judged in judgments for pair in judged.pairs))


def _guess_named(row: _Row) -> str:
    side = row.judged.guessed_side
    if side is None:
        return ""
    return "system" if side is row.pair.own else "baseline" if side is row.pair.other else "other"
