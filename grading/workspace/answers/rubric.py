"""A task's rubric, shown for reference or marked item by item for each deliverable."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet

from grading.models import Judgment, Study
from grading.workspace.answers.wording import listed
from tasks.models import RubricItem, TaskVersion
from tasks.prepared import prepared

_MARKS = frozenset(Judgment.Mark.values)
_JUDGED = (Judgment.Mark.MET, Judgment.Mark.NOT_MET)
_MOST_ITEMS_NAMED = 10


class Score(NamedTuple):
    points: float
    """Of the items that are met. Faults count against it, so it can be below zero."""
    possible: float
    """The most that the judged items could give. Faults add nothing to it."""
    not_judged: int


def score_of(scores: Sequence[float], marks: Sequence[str]) -> Score:
    """One deliverable's score, from each item's points and its mark, in the same order.

    An item that cannot be judged, or has no mark yet, is left out of both sums.
    """
    judged = [(score, mark) for score, mark in zip(scores, marks, strict=True) if mark in _JUDGED]
    return Score(
        points=math.fsum(score for score, mark in judged if mark == Judgment.Mark.MET),
        possible=math.fsum(score for score, _ in judged if score > 0),
        not_judged=len(scores) - len(judged),
    )


@dataclass(frozen=True)
class Item:
    """All that a grader may see of a rubric item. Its details can say who wrote it."""

    position: int
    score: float
    criterion: str

    def control(self, label: str) -> str:
        return f"rubric-{self.position}-{label}"


@dataclass(frozen=True)
class Cell:
    label: str
    name: str
    mark: str


@dataclass(frozen=True)
class Row:
    number: int
    criterion: str
    score: float
    cells: tuple[Cell, ...]

    @property
    def is_fault(self) -> bool:
        return self.score < 0

    @property
    def points(self) -> str:
        """Without its sign."""
        return _figure(abs(self.score))

    @property
    def is_unscored(self) -> bool:
        return not all(cell.mark for cell in self.cells)


@dataclass(frozen=True)
class Total:
    label: str
    points: str
    possible: str


@dataclass(frozen=True)
class Rubric:
    rows: tuple[Row, ...]
    totals: tuple[Total, ...]
    """Empty where the rubric is only for reference."""

    @property
    def is_scored(self) -> bool:
        return bool(self.totals)

    @property
    def has_faults(self) -> bool:
        return any(row.is_fault for row in self.rows)

    @property
    def left(self) -> int:
        return sum(row.is_unscored for row in self.rows)


def items_of(study: Study, version: TaskVersion) -> tuple[Item, ...]:
    if study.rubric == Study.Rubric.HIDDEN:
        return ()
    return tuple(Item(*row) for row in _items_of(version.pk))


@prepared
def _items_of(version: int) -> QuerySet[RubricItem, tuple[int, float, str]]:
    return RubricItem.objects.filter(version=version).values_list("position", "score", "criterion")


def marks_in(
    items: Sequence[Item], labels: Sequence[str], answers: Mapping[str, str]
) -> dict[str, list[str]]:
    """By label, a mark for each item, or "" where there is none."""

    def mark(item: Item, label: str) -> str:
        given = answers.get(item.control(label), "")
        return given if given in _MARKS else ""

    return {label: [mark(item, label) for item in items] for label in labels}


def rubric_of(items: Sequence[Item], marks: Mapping[str, Sequence[str]]) -> Rubric | None:
    if not items:
        return None
    rows = tuple(
        Row(
            number=index + 1,
            criterion=item.criterion,
            score=item.score,
            cells=tuple(Cell(label, item.control(label), marks[label][index]) for label in marks),
        )
        for index, item in enumerate(items)
    )
    scores = {label: score_of([item.score for item in items], marks[label]) for label in marks}
    totals = tuple(
        Total(label, _figure(score.points), _figure(score.possible))
        for label, score in scores.items()
    )
    return Rubric(rows, totals)


def missing(marks: Mapping[str, Sequence[str]]) -> list[str]:
    rows = zip(*marks.values(), strict=True)
    left = [str(number) for number, row in enumerate(rows, 1) if not all(row)]
    if not left:
        return []
    named = left[:_MOST_ITEMS_NAMED]
    if len(left) > len(named):
        named.append(f"{len(left) - len(named)} more")
    return [f"Under Rubric, finish scoring item{'s' if len(left) > 1 else ''} {listed(named)}."]


def as_answers(items: Sequence[Item], marks: Mapping[str, Sequence[str]]) -> dict[str, str]:
    return {
        item.control(label): mark
        for label in marks
        for item, mark in zip(items, marks[label], strict=True)
    }


def _figure(points: float) -> str:
    # Adding zero turns -0.0 into 0.0.
    return f"{round(points, 2) + 0.0:.12g}".replace("-", "−")
