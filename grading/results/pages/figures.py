"""The pages of figures other than win rates."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from accounts.access import SignedInRequest
from blindgrade.stats import Difference, Interval, Rating
from grading.models import Judgment, Study
from grading.results.figures.agreement import agreement
from grading.results.figures.blinding import LATE_AFTER, blinding, why_no_blinding_test
from grading.results.figures.differences import ahead_first, differences
from grading.results.figures.failures import failures
from grading.results.figures.graders import Graders, side_bias
from grading.results.figures.matrix import matrix_of_differences
from grading.results.figures.ratings import ratings
from grading.results.figures.rubric_scores import rubric_scores
from grading.results.loading import Results
from grading.results.pages.frame import paged, results_page
from grading.results.trust.reasons import labelled_reasons


@results_page("results/ratings.html")
def ratings_page(request: SignedInRequest, results: Results) -> dict[str, Any]:
    rated, found = ratings(results), differences(results)
    order = [str(one.system) for one in rated if one.system != results.baseline.name]
    return {
        "ratings": rated,
        "matrix": matrix_of_differences(order, found) if len(order) > 2 else None,
        "page": paged(request, ahead_first(found, order)),
        "for_these_graders": _rest_on_one_grader([*rated, *found]),
    }


@results_page("results/graders.html")
def graders_page(request: SignedInRequest, results: Results) -> dict[str, Any]:
    found = Graders(results)
    page = paged(request, found.flagged_first())
    rows = found.rows(list(page))
    return {
        "agreement": agreement(results),
        "side_bias": side_bias(results),
        "page": page,
        "graders": rows,
        "flagged": len(found.flagged),
        "is_timed": any(row.profile.total_seconds is not None for row in rows),
    }


@results_page("results/blinding.html")
def blinding_page(request: SignedInRequest, results: Results) -> dict[str, Any]:
    together, *systems = blinding(results)
    return {
        "why_not": why_no_blinding_test(results),
        "together": together,
        "late_after": LATE_AFTER.total_seconds(),
        "systems": systems,
    }


@results_page("results/rubric.html")
def rubric_page(request: SignedInRequest, results: Results) -> dict[str, Any]:
    scores = rubric_scores(results) if results.study.rubric == Study.Rubric.SCORED else []
    return {
        "scores": scores,
        "has_faults": any(row.faults_judged for row in scores),
        "for_these_graders": _rest_on_one_grader(row.score for row in scores),
    }


@results_page("results/failures.html")
def failures_page(request: SignedInRequest, results: Results) -> dict[str, Any]:
    found = [] if results.automated else sorted(failures(results), key=lambda row: row.kind)
    return {
        "labelled": [] if results.automated else labelled_reasons(results),
        "failures": {
            kind: [list(own) for _, own in groupby(rows, key=lambda row: row.system)]
            for kind, rows in groupby(found, key=lambda row: row.kind)
        },
        "severities": Judgment.Severity.labels,
        "for_these_graders": _rest_on_one_grader(row.of_losses for row in found),
    }


def _rest_on_one_grader(figures: Iterable[Interval | Rating | Difference]) -> bool:
    bounded = (one for one in figures if one.low is not None or one.high is not None)
    return not all(one.allows_for_graders for one in bounded)
