"""Ties that are no verdict of "as good": the judge changed its answer with the order."""

import numpy as np

from grading.autograder.verdicts import INCONSISTENT
from grading.results.loading import Results
from grading.results.loading.reading import gather


def flips_in(results: Results) -> int:
    """Of the automated judgments that count."""
    if not results.automated:
        return 0
    marked = gather(results.standing.filter(tie_kind=INCONSISTENT), "pk").integers(0)
    judgments = results.judgments
    return int(np.isin(judgments.ids[~judgments.is_excluded], marked).sum())
