"""The table `judgments`: a row for each pair that a judgment implies."""

from grading.models import Assignment
from grading.results.exports.columns import Columns, Sheet, listed, moment, sheet, through
from grading.results.exports.shared import TASK, caveats, guess_of, notes_in_words, provenance
from grading.results.grades import LOSS, TIE, WIN, Pair, pairs_in
from grading.results.loading import Results
from grading.results.unblinding import unblinded
from grading.studies.lineup import lineup_of

_SCORES = {WIN: 1, TIE: 0.5, LOSS: 0}


def table(results: Results, by: str) -> Sheet:
    study = results.study
    columns: Columns[Pair] = {
        "judgment_id": lambda pair: pair.judged.judgment.pk,
        **through(lambda pair: pair.judged.version, TASK),
        "system": lambda pair: pair.own.system,
        "sample": lambda pair: pair.own.sample,
        "baseline": lambda pair: pair.other.system,
        "baseline_sample": lambda pair: pair.other.sample,
        "grader": lambda pair: pair.judged.grader,
        "shown_as_a": lambda pair: pair.shown[0].system,
        "shown_as_b": lambda pair: pair.shown[1].system,
        "verdict": lambda pair: pair.verdict,
        "outcome": lambda pair: pair.outcome,
        "score": lambda pair: _SCORES[pair.outcome],
        "critique": lambda pair: pair.judged.judgment.critique,
        "exposure": lambda pair: given.exposure if (given := _assignment(pair)) else None,
        "submitted_at": lambda pair: moment(pair.judged.judgment.created_at),
        **through(lambda pair: pair.judged, caveats(study)),
        "notes": lambda pair: notes_in_words(pair.judged),
        "confidence": lambda pair: pair.judged.judgment.confidence,
        "specification": lambda pair: pair.judged.judgment.specification,
        "reasons": lambda pair: listed(pair.loser.reasons) if pair.loser else "",
        "severity": lambda pair: pair.loser.severity if pair.loser else "",
        "guess": lambda pair: guess_of(pair.judged),
        "guess_named": _guess_named,
        "active_seconds": _active_seconds,
        "corrected": lambda pair: pair.judged.judgment.supersedes_id is not None,
        "excluded_because": lambda pair: listed(pair.judged.excluded),
        "against_baseline": lambda pair: pair.other.is_baseline,
        "deliverables": lambda pair: len(pair.judged.sides),
        "system_label": lambda pair: pair.own.label,
        "baseline_label": lambda pair: pair.other.label,
        **provenance(results),
    }
    lineup = lineup_of(study)
    judgments = unblinded(study, results.standing.defer("rubric_marks"))
    return sheet(columns, (pair for judged in judgments for pair in pairs_in(judged, lineup)))


def _assignment(pair: Pair) -> Assignment | None:
    return pair.judged.judgment.assignment


def _active_seconds(pair: Pair) -> int | None:
    assignment = _assignment(pair)
    return round(assignment.active_seconds) if assignment else None


def _guess_named(pair: Pair) -> str:
    side = pair.judged.guessed_side
    if side is None:
        return ""
    return "system" if side is pair.own else "baseline" if side is pair.other else "other"
