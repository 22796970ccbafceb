"""Rubric marks, added up for each deliverable in each judgment."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from blindgrade.stats.clusters import Floats
from grading.models import Judgment, Study
from grading.results.loading.judgments import Judgments
from grading.results.loading.reading import fetch, rows_by_key
from tasks.models import RubricItem

# The marks start with different letters, so the one after an opening quote tells them apart.
_MET, _NOT_MET = ord(Judgment.Mark.MET[0]), ord(Judgment.Mark.NOT_MET[0])


@dataclass(frozen=True)
class Marks:
    """A row for each judgment and a column for each side. All are 0 where nothing was marked."""

    items: Floats
    not_judged: Floats
    points: Floats
    possible: Floats
    """As in `score_of`, which is what the grader saw."""
    faults_judged: Floats
    faults_met: Floats
    """Of the items with negative points."""


def load_marks(judgments: Judgments) -> Marks:
    sums = np.zeros((6, *judgments.rank.shape))
    if judgments.study.rubric != Study.Rubric.SCORED:
        return Marks(*sums)
    found, rows = judgments.more("rubric_marks")
    texts = np.array(found.lines(1), object)[rows]
    rubrics = _points_by_version(judgments.study)
    comparisons = judgments.comparisons
    versions, sides = comparisons.version_id[judgments.comparison], comparisons.sides
    marked = np.flatnonzero(texts != "[]")
    ids, rubric = np.unique(versions, return_inverse=True)
    sizes = np.array([len(rubrics[pk]) for pk in ids.tolist()], np.intp)
    points_of = np.zeros((len(ids), sizes.max(initial=0)))
    for row, pk in zip(points_of, ids.tolist(), strict=True):
        row[: len(rubrics[pk])] = rubrics[pk]
    lengths = sizes[rubric[marked]]
    shapes = lengths * (judgments.rank.shape[1] + 1) + sides[judgments.comparison[marked]]
    for shape, alike in rows_by_key(shapes).items():
        items, width = divmod(shape, judgments.rank.shape[1] + 1)
        for batch in np.array_split(marked[alike], 1 + len(alike) // 2000):
            text = np.frombuffer("".join(texts[batch]).encode(), np.uint8)
            letters = text[np.flatnonzero(text == ord('"'))[::2] + 1]
            by_position = letters.reshape(len(batch), width, items)
            marks = by_position[np.arange(len(batch))[:, None], judgments.position[batch, :width]]
            points = points_of[rubric[batch], :items]
            met, judged = marks == _MET, (marks == _MET) | (marks == _NOT_MET)
            sums[0, batch, :width] = items
            sums[1, batch, :width] = items - judged.sum(axis=2)
            weighed = [
                (met, points),
                (judged, np.maximum(points, 0)),
                (judged, points < 0),
                (met, points < 0),
            ]
            for total, (counted, weights) in zip(sums[2:], weighed, strict=True):
                total[batch, :width] = np.einsum("jsi,ji->js", counted, weights, dtype=np.float64)
    return Marks(*sums)


def _points_by_version(study: Study) -> dict[int, list[float]]:
    items = RubricItem.objects.filter(version__in=study.comparisons.values("version"))
    points = defaultdict(list)
    for version, _, score in sorted(fetch(items, "version", "position", "score").rows):
        points[version].append(score)
    return points
