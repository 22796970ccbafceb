"""The pairs that judgments imply: one for a pair, three for a ranking of three, and so on."""

from dataclasses import dataclass, fields

import numpy as np

from blindgrade.stats.clusters import Floats, Integers, Mask
from grading.results.loading.comparisons import Comparisons, every_two
from grading.results.loading.judgments import Judgments


@dataclass(frozen=True)
class Pairs:
    """A row for each, seen from the side of `system`, which is never the baseline."""

    judgment: Integers
    comparison: Integers
    """Rows of `Results.judgments` and `Results.comparisons`."""
    system: Integers
    opponent: Integers
    """Places in `Results.systems`."""
    task_id: Integers
    sample: Integers
    """What is averaged within a task before the task is: see `sample_of`."""
    item: Integers
    """The same for the same two deliverables, in people's results and automated ones."""
    grader_id: Integers
    exposure: Integers
    score: Floats
    """1 for a win, 0.5 for a tie and 0 for a loss."""
    is_shown_first: Mask
    is_excluded: Mask

    def __len__(self) -> int:
        return len(self.score)

    def __getitem__(self, rows: Mask | Integers) -> "Pairs":
        if rows.dtype == np.bool_:
            if rows.all():
                return self
            rows = np.flatnonzero(rows)
        return Pairs(*(getattr(self, field.name)[rows] for field in fields(self)))


def pairs_of(judgments: Judgments) -> Pairs:
    comparisons = judgments.comparisons
    rows, own, other = every_two(comparisons.sides[judgments.comparison], judgments.rank.shape[1])
    comparison = judgments.comparison[rows]
    ours, theirs = (comparisons.deliverable_id[comparison, side] for side in (own, other))
    return Pairs(
        judgment=rows,
        comparison=comparison,
        system=comparisons.system[comparison, own],
        opponent=comparisons.system[comparison, other],
        task_id=comparisons.task_id[comparison],
        sample=sample_of(comparisons, comparison, own, other),
        item=(ours << 32) + theirs,
        grader_id=judgments.grader_id[rows],
        exposure=judgments.exposure[rows],
        score=(np.sign(judgments.rank[rows, other] - judgments.rank[rows, own]) + 1) / 2,
        is_shown_first=judgments.place[rows, own] < judgments.place[rows, other],
        is_excluded=judgments.is_excluded[rows],
    )


def sample_of(comparisons: Comparisons, rows: Integers, own: Integers, other: Integers) -> Integers:
    """A deliverable that recurs in several rankings is still one sample.

    Between two systems the unit is both deliverables, so that it matters not which is named first.
    """
    ours, theirs = comparisons.sample[rows, own], comparisons.sample[rows, other]
    against_baseline = comparisons.system[rows, other] == len(comparisons.systems) - 1
    return np.where(against_baseline, ours, ours * (comparisons.sample.max(initial=0) + 1) + theirs)
