"""Checks on the columns that estimators take. Each refusal names its cause."""

from collections.abc import Sized

import numpy as np

from blindgrade.errors import Refusal
from blindgrade.stats.clusters import Floats, Numbers


def read_numbers(column: Numbers, name: str) -> Floats:
    """The column as an array, in which NaN and infinity are still possible."""
    try:
        values = np.asarray(column, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise Refusal(f"`{name}` must hold numbers ({error}).") from error
    if values.ndim != 1:
        raise Refusal(f"`{name}` must be one column of numbers, with one for each row.")
    return values


def read_finite(column: Numbers, name: str) -> Floats:
    values = read_numbers(column, name)
    unusable = values[~np.isfinite(values)]
    if unusable.size:
        raise Refusal(f"`{name}` must hold finite numbers, not {unusable[0]:g}.")
    return values


def read_scores(column: Numbers, confidence: float, **beside: Sized | None) -> Floats:
    """Scores from 0 to 1, once the confidence and the columns beside them are checked."""
    scores = read_numbers(column, "scores")
    check_confidence(confidence)
    check_lengths(scores, **beside)
    if scores.size and not (scores.min() >= 0 and scores.max() <= 1):
        outside = scores[~((scores >= 0) & (scores <= 1))]
        raise Refusal(f"A score must be from 0 to 1, not {outside[0]:g}.")
    return scores


def check_confidence(confidence: float) -> None:
    if not 0 < confidence < 1:
        raise Refusal(f"The confidence must be between 0 and 1, such as 0.95, not {confidence}.")


def check_lengths(scores: Floats, **beside: Sized | None) -> None:
    for name, column in beside.items():
        if column is not None and len(column) != len(scores):
            raise Refusal(
                f"`{name}` needs one id per score: it has {len(column)} for {len(scores)}."
            )
