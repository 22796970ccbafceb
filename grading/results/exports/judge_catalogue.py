"""The tables that rest on a model's work as well as on people's.

They can change after the lock, so they are kept out of `TABLES` and of the people's workbook.
"""

from grading.autograder.models import Assessment
from grading.results.exports import judge_figures, judge_verdicts
from grading.results.exports.catalogue import Table
from grading.results.loading import Results
from grading.results.trust.reasons import finished_sortings

LABELLED = "model-labelled-failures"


def has_judges(results: Results) -> bool:
    """With a verdict, or at least with work given to them."""
    return _has_verdicts(results) or Assessment.objects.filter(judge__study=results.study).exists()


def _has_verdicts(results: Results) -> bool:
    return bool(results.counted_judges)


def has_labels(results: Results) -> bool:
    return finished_sortings(results.study).exists()


JUDGE_TABLES = {
    table.name: table
    for table in (
        Table(
            "judge-agreement",
            "Judges’ agreement",
            "Each judge’s agreement with the experts, beside the experts’ with each other.",
            judge_figures.agreement_table,
            _has_verdicts,
            can_be_grouped=True,
        ),
        Table(
            "judges",
            "Judges’ work",
            "Each judge’s order flips and cost, and what it could not grade or read whole.",
            judge_figures.judges_table,
            has_judges,
        ),
        Table(
            "judge-length",
            "Preference for length",
            "How often the longer deliverable won, with each judge and with the experts.",
            judge_figures.length_table,
            _has_verdicts,
        ),
        Table(
            "judge-leans",
            "Leans to a system",
            "How much more or less each judge liked each system’s work than the experts did.",
            judge_figures.leans_table,
            _has_verdicts,
        ),
        Table(
            "judge-fit",
            "Fit to the experts",
            "A calibration model on held-out tasks, beside the judges and a trivial guess.",
            judge_figures.fit_table,
            _has_verdicts,
        ),
        Table(
            "panel-verdicts",
            "The panel’s verdicts",
            "The combined verdict on each comparison, with each judge’s and the fitted one.",
            judge_verdicts.table,
            _has_verdicts,
        ),
        Table(
            "corrected-win-rates",
            "Corrected win rates",
            "The judges’ rates corrected by experts on a random sample (PPI++), or why not.",
            judge_figures.corrected_table,
            _has_verdicts,
        ),
        Table(
            LABELLED,
            "Model-labelled failures",
            "Why work lost, as a model read it from the critiques, beside the graders’ own tags.",
            judge_figures.labelled_table,
            has_labels,
        ),
    )
}


def why_empty(table: Table, results: Results) -> str:
    if table.name == LABELLED:
        return f"No model has sorted the critiques of “{results.study}” yet."
    return f"The study “{results.study}” has no automated judgments."
