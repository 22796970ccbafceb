"""The judgments that stand, people's or automated judges'."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import Func, QuerySet

from blindgrade.stats.clusters import Floats, Integers, Mask
from grading.models import Judgment, Study
from grading.results.loading.comparisons import Comparisons, load_comparisons
from grading.results.loading.reading import NONE, Gathered, gather, locate, or_none
from grading.results.unblinding import excluded_graders


@dataclass(frozen=True)
class Judgments:
    """A row for each, by id. `rank` and `place` have a column for each side of `comparisons`."""

    study: Study
    comparisons: Comparisons
    ids: Integers
    comparison: Integers
    """A row of `comparisons`."""
    grader_id: Integers
    exposure: Integers
    """NONE without an assignment."""
    rank: Integers
    """1 is best."""
    place: Integers
    """0 was shown first."""
    is_excluded: Mask
    """With its comparison or its grader."""

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def task_id(self) -> Integers:
        return self.comparisons.task_id[self.comparison]

    @cached_property
    def system(self) -> Integers:
        return self.comparisons.system[self.comparison]

    @cached_property
    def sample(self) -> Integers:
        return self.comparisons.sample[self.comparison]

    @cached_property
    def position(self) -> Integers:
        return self.comparisons.position[self.comparison]

    @cached_property
    def active_seconds(self) -> Floats:
        """NaN without an assignment."""
        if (self.exposure == NONE).all():
            return np.full(len(self), np.nan)
        found, rows = self.more(or_none("assignment__active_seconds"))
        return np.where(self.exposure == NONE, np.nan, found.floats(1)[rows])

    def more(self, *columns: str | Func) -> tuple[Gathered, Integers]:
        """Columns that few figures need, from 1 on, and the row that each judgment has in them."""
        # Not only those that stand: one of ours may have been corrected since it was read.
        found = gather(Judgment.objects.filter(comparison__study=self.study), "pk", *columns)
        ids = found.integers(0)
        order = np.argsort(ids)
        return found, order[locate(self.ids, ids[order])[0]]

    def by_side(self, by_position: list[list[Any]], which: Integers) -> Integers:
        return _by_side(by_position, which, self.position)


def load_judgments(study: Study, standing: QuerySet[Judgment]) -> Judgments:
    found = gather(
        standing,
        "pk",
        "comparison",
        "grader",
        or_none("assignment__exposure"),
        "ranks",
        "display_order",
    )
    ids = found.integers(0)
    order = np.argsort(ids)
    comparison_id, grader_id = found.integers(1)[order], found.integers(2)[order]
    comparisons = load_comparisons(study, voted_on=comparison_id)
    comparison, _ = locate(comparison_id, comparisons.ids)
    position = comparisons.position[comparison]
    rankings, ranking = found.parsed(4)
    displays, display = found.parsed(5)
    places = [np.argsort(shown).tolist() for shown in displays]
    graders_out = np.isin(grader_id, list(excluded_graders(study)))
    return Judgments(
        study=study,
        comparisons=comparisons,
        ids=ids[order],
        comparison=comparison,
        grader_id=grader_id,
        exposure=found.integers(3)[order],
        rank=_by_side(rankings, ranking[order], position),
        place=_by_side(places, display[order], position),
        is_excluded=comparisons.is_excluded[comparison] | graders_out,
    )


def _by_side(by_position: list[list[Any]], which: Integers, position: Integers) -> Integers:
    """From the distinct lists of numbers, and which of them each judgment has."""
    # A side that is not there has the position NONE, which finds the spare last column.
    table = np.full((len(by_position), position.shape[1] + 1), NONE, np.intp)
    for row, numbers in zip(table, by_position, strict=True):
        row[: len(numbers)] = numbers
    return table[which[:, None], position]
