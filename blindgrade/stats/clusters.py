"""Grades grouped by what they have in common: a task, a sample or a grader."""

from collections.abc import Collection, Hashable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blindgrade.errors import Refusal

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]
Numbers = Collection[float]
"""A list, an array or a pandas column of numbers, one per row."""
Labels = Collection[Hashable]
"""The same of any hashable labels. Arrays of integers are the fastest."""

_MISSING = "A label is missing (NaN). Drop those rows, or give them a label."


class Clusters:
    """The grades that share each id, numbered in the ids' order so that row order is lost."""

    def __init__(self, ids: Labels) -> None:
        integers = getattr(getattr(ids, "dtype", None), "kind", None) in ("i", "u")
        array = np.asarray(ids) if integers or isinstance(ids, np.ndarray) else None
        self._labels: NDArray[Any] | list[Hashable]
        if array is not None and array.ndim != 1:
            raise Refusal(f"Labels must be one column, not an array of shape {array.shape}.")
        if array is not None and array.dtype.kind in "iu" and array.size:
            self._labels, self.of_grade = _number_integers(array)
        elif hasattr(ids, "factorize"):  # pandas numbers its own columns far faster
            codes, distinct = ids.factorize()
            if codes.size and codes.min() < 0:
                raise Refusal(_MISSING)
            self._labels, numbers = _number_anything(distinct)
            self.of_grade = numbers[codes]
        else:
            self._labels, self.of_grade = _number_anything(ids)
        self.count = len(self._labels)

    @cached_property
    def labels(self) -> list[Hashable]:
        """Each cluster's id."""
        return self._labels if isinstance(self._labels, list) else list(self._labels.tolist())

    @cached_property
    def sizes(self) -> Floats:
        """How many grades each cluster has."""
        return np.bincount(self.of_grade, minlength=self.count).astype(np.float64)

    def split_by(self, other: "Clusters") -> "Clusters":
        """One cluster for each combination of the two that occurs."""
        return Clusters(self.of_grade * other.count + other.of_grade)

    def among(self, rows: Mask | Integers) -> "Clusters":
        """The clusters of these rows alone, numbered afresh."""
        return Clusters(self.of_grade[rows])

    def parents(self, wider: "Clusters") -> Integers:
        """For each cluster, the number of the wider one that holds it."""
        numbers = np.zeros(self.count, np.intp)
        numbers[self.of_grade] = wider.of_grade
        return numbers

    def sums(self, values: Floats | Mask) -> Floats:
        """One total per cluster."""
        return totals(self.of_grade, values, self.count)

    def shares(self, weights: Floats) -> Floats:
        """The weights, scaled so that each cluster's add up to 1."""
        return weights / self.sums(weights)[self.of_grade]

    def variance(self, *, scores: Floats, weights: Floats) -> float:
        """The variance of the weighted mean if the clusters, two or more, are independent.

        The weights add up to 1. A cluster pulls the mean towards itself, so its residual is divided
        by the weight of the rest: the usual n/(n − 1) when all weigh the same.
        """
        residuals = self.sums(weights * (scores - np.sum(weights * scores)))
        return float(np.sum(residuals**2 / (1 - self.sums(weights))))

    def effective_count(self, weights: Floats) -> float:
        """Kish's effective number: as many as there are when all weigh the same."""
        shares = self.sums(weights)
        return float(np.sum(shares) ** 2 / np.sum(shares**2))


def totals(numbers: Integers, values: Floats | Mask, count: int) -> Floats:
    """The sum of the values under each number from 0 to `count` − 1."""
    return np.bincount(numbers, weights=values, minlength=count).astype(np.float64, copy=False)


def _number_integers(ids: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    lowest, highest = int(ids.min()), int(ids.max())
    if highest - lowest > 8 * ids.size + 1024 or highest > np.iinfo(np.intp).max:
        return np.unique(ids, return_inverse=True)
    # Ids that lie close together are numbered through a table, with no sorting.
    offsets = ids.astype(np.intp, copy=False)
    if lowest:
        offsets = offsets - lowest
    present = np.zeros(highest - lowest + 1, np.bool_)
    present[offsets] = True
    found = np.flatnonzero(present)
    if found.size == present.size:
        return found + lowest, offsets
    numbers = np.empty(present.size, np.intp)
    numbers[found] = np.arange(found.size)
    return found + lowest, numbers[offsets]


def _number_anything(ids: Labels) -> tuple[list[Hashable], Integers]:
    rows: list[Any] = ids.tolist() if hasattr(ids, "tolist") else list(ids)
    try:
        distinct = list(dict.fromkeys(rows))
    except TypeError as error:
        raise Refusal(f"A label must be hashable, as a string or a tuple is ({error}).") from error
    if any(map(_is_missing, distinct)):
        raise Refusal(_MISSING)
    try:
        distinct.sort()
    except TypeError:
        distinct.sort(key=repr)
    numbers = {label: number for number, label in enumerate(distinct)}
    return distinct, np.fromiter(map(numbers.__getitem__, rows), np.intp, len(rows))


def _is_missing(label: Hashable) -> bool:
    try:
        return bool(label != label)
    except TypeError:  # pandas.NA will not say
        return True
