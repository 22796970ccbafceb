"""The tables of figures other than win rates."""

from typing import Any

from blindgrade.stats import Difference, Rating
from grading.results.exports.columns import (
    Columns,
    Sheet,
    listed,
    probability,
    sheet,
    through,
    whole,
)
from grading.results.exports.shared import standing, with_bounds, with_rates
from grading.results.figures.agreement import Agreed, agreement
from grading.results.figures.blinding import Guessed, blinding
from grading.results.figures.differences import differences
from grading.results.figures.failures import Failure, failures
from grading.results.figures.graders import GraderRow, graders
from grading.results.figures.ratings import ratings
from grading.results.figures.rubric_scores import RubricScore, rubric_scores
from grading.results.loading import Results


def ratings_table(results: Results, by: str) -> Sheet:
    tasks_only = {one.system: one for one in ratings(results, with_graders=False)}
    columns: Columns[Rating] = {
        "system": lambda row: str(row.system),
        "rating": lambda row: row.rating,
        "rating_low": lambda row: row.low,
        "rating_high": lambda row: row.high,
        "is_baseline": lambda row: row.system == results.baseline.name,
        "tasks": lambda row: row.tasks,
        "grades": lambda row: row.votes,
        "interval_allows_for_graders": lambda row: row.allows_for_graders,
        "tasks_only_rating_low": lambda row: tasks_only[row.system].low,
        "tasks_only_rating_high": lambda row: tasks_only[row.system].high,
        "tasks_only_standard_error": lambda row: row.standard_error,
        "flag": lambda row: row.flag or "",
        "note": lambda row: row.reason or "",
        **standing(results),
    }
    return sheet(columns, ratings(results))


def differences_table(results: Results, by: str) -> Sheet:
    test: Columns[Difference] = {
        "difference_low": lambda row: row.low,
        "difference_high": lambda row: row.high,
        "p": lambda row: probability(row.p),
        "p_holm": lambda row: probability(row.p_holm),
    }
    main: Columns[Difference] = {
        "system": lambda row: str(row.system),
        "other": lambda row: str(row.other),
        "baseline": lambda row: results.baseline.name,
        "tasks": lambda row: row.tasks,
        "difference": lambda row: row.difference,
        **test,
        "significant": lambda row: None if row.p is None else row.significant,
        "interval_allows_for_graders": lambda row: row.allows_for_graders,
    }
    columns: Columns[tuple[Difference, Difference]] = {
        **through(lambda row: row[0], main),
        **through(lambda row: row[1], {f"tasks_only_{name}": cell for name, cell in test.items()}),
        "note": lambda row: row[0].reason or "",
        **standing(results),
    }
    both = zip(differences(results), differences(results, with_graders=False), strict=True)
    return sheet(columns, both)


def agreement_table(results: Results, by: str) -> Sheet:
    columns: Columns[Agreed] = {
        "graders": lambda row: row.graders,
        "tasks": lambda row: row.figures.tasks,
        "items": lambda row: row.figures.items,
        "pairs": lambda row: row.figures.pairs,
        **with_bounds("exact", lambda row: row.figures.exact),
        **with_bounds("graded", lambda row: row.figures.graded),
        **with_bounds("alpha", lambda row: row.figures.alpha),
        **with_bounds("graded_by_item", lambda row: row.figures.graded_by_item),
        "note": lambda row: _note(row.figures.exact, row.figures.alpha),
        **standing(results),
    }
    return sheet(columns, agreement(results))


def graders_table(results: Results, by: str) -> Sheet:
    columns: Columns[GraderRow] = {
        "grader": lambda row: row.pseudonym,
        "judgments": lambda row: row.judgments,
        "tasks": lambda row: row.profile.tasks,
        **with_bounds("side_bias", lambda row: row.profile.side_bias),
        **with_bounds("tie_rate", lambda row: row.profile.tie_rate),
        **with_bounds("agreement", lambda row: row.profile.agreement),
        **with_bounds("exact_agreement", lambda row: row.profile.exact_agreement),
        "active_seconds": lambda row: whole(row.profile.total_seconds),
        "median_active_seconds": lambda row: whole(row.profile.median_seconds),
        "flags": lambda row: listed(flag.kind for flag in row.profile.flags),
        "flagged_because": lambda row: " ".join(flag.sentence for flag in row.profile.flags),
        "excluded": lambda row: row.is_excluded,
        "note": lambda row: row.note,
        **standing(results),
    }
    return sheet(columns, graders(results))


def blinding_table(results: Results, by: str) -> Sheet:
    columns: Columns[Guessed] = {
        "system": lambda row: row.system,
        "tasks": lambda row: row.test.correct.tasks,
        "guessed_right": lambda row: row.right,
        "guessed_wrong": lambda row: row.wrong,
        "said_none": lambda row: row.said_none,
        "could_not_tell": lambda row: row.could_not_tell,
        **with_bounds("right_rate", lambda row: row.test.correct),
        "chance": lambda row: row.test.chance,
        "p": lambda row: probability(row.test.p),
        **with_rates("when_right_", lambda row: row.when_right),
        **with_rates("when_wrong_", lambda row: row.when_wrong),
        **with_rates("when_unsure_", lambda row: row.when_unsure),
        "note": lambda row: _note(row.test),
        **standing(results),
    }
    return sheet(columns, blinding(results))


def late_guesses_table(results: Results, by: str) -> Sheet:
    columns: Columns[Guessed] = {
        "system": lambda row: row.system,
        "guessed_late": lambda row: row.late,
        "guessed_promptly": lambda row: row.right + row.wrong - row.late,
        **with_bounds("prompt_right_rate", lambda row: row.prompt_test.correct),
        "chance": lambda row: row.prompt_test.chance,
        "p": lambda row: probability(row.prompt_test.p),
        "note": lambda row: _note(row.prompt_test),
        **standing(results),
    }
    return sheet(columns, blinding(results))


def rubric_scores_table(results: Results, by: str) -> Sheet:
    columns: Columns[RubricScore] = {
        "system": lambda row: row.system,
        "tasks": lambda row: row.score.tasks,
        "scored": lambda row: row.scored,
        **with_bounds("score", lambda row: row.score),
        "interval_allows_for_graders": lambda row: row.score.allows_for_graders,
        "unscorable": lambda row: row.unscorable,
        "items": lambda row: row.items,
        "items_not_judged": lambda row: row.not_judged,
        "negative_items_judged": lambda row: row.faults_judged,
        "negative_items_met": lambda row: row.faults_met,
        **with_bounds("fault_rate", lambda row: row.with_a_fault),
        "note": lambda row: _note(row.score),
        **standing(results),
    }
    return sheet(columns, rubric_scores(results))


def failures_table(results: Results, by: str) -> Sheet:
    columns: Columns[Failure] = {
        "system": lambda row: row.system,
        "kind": lambda row: row.kind,
        "answer": lambda row: row.answer,
        "count": lambda row: row.count,
        "losses": lambda row: row.losses,
        "judgments": lambda row: row.judgments,
        **with_bounds("share_of_losses", lambda row: row.of_losses),
        **with_bounds("share_of_judgments", lambda row: row.of_judgments),
        "note": lambda row: _note(row.of_losses),
        **standing(results),
    }
    return sheet(columns, failures(results))


def _note(*figures: Any) -> str:
    return " ".join(dict.fromkeys(one.reason for one in figures if one.reason))
