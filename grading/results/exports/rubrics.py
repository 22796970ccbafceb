"""The table `rubric-marks`, and the rubrics that other tables total."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from grading.models import Judgment, Study
from grading.results.exports.columns import Columns, Sheet, fitted, sheet, through
from grading.results.exports.entries import Entry, entries_of
from grading.results.exports.shared import JUDGMENT, SIDE, caveats, provenance
from grading.results.loading import Results
from grading.results.parts.privacy import WITHHELD, rubrics_withheld
from grading.results.unblinding import Side
from grading.workspace.answers.rubric import Score, score_of
from tasks.models import RubricItem


class Rubrics:
    """Those of a study's tasks, if its graders score them."""

    def __init__(self, study: Study) -> None:
        self._items: dict[int, list[RubricItem]] = defaultdict(list)
        if study.rubric == Study.Rubric.SCORED:
            items = RubricItem.objects.filter(version__in=study.comparisons.values("version"))
            for item in items.defer("details"):
                self._items[item.version_id].append(item)

    def marks(self, judged: Entry, side: Side) -> list[tuple[RubricItem, str]]:
        marks = judged.rubric_marks
        if not marks:
            return []
        return list(zip(self._items[judged.version_id], marks[side.position], strict=True))

    def score(self, judged: Entry, side: Side) -> Score | None:
        marks = self.marks(judged, side)
        if not marks:
            return None
        return score_of([item.score for item, _ in marks], [mark for _, mark in marks])


class _Mark(NamedTuple):
    judged: Entry
    side: Side
    number: int
    item: RubricItem
    mark: str

    @property
    def points(self) -> float | None:
        if self.mark == Judgment.Mark.CANNOT_JUDGE:
            return None
        return self.item.score if self.mark == Judgment.Mark.MET else 0.0


def table_for_viewers(results: Results, by: str) -> Sheet:
    return table(results, by, is_withheld=rubrics_withheld(results.study))


def table(
    results: Results, by: str, *, is_withheld: Callable[[int], bool] = lambda task_id: False
) -> Sheet:
    study = results.study
    columns: Columns[_Mark] = {
        **through(lambda row: row.judged, JUDGMENT),
        **through(lambda row: row.side, SIDE),
        "item": lambda row: row.number,
        "item_id": lambda row: row.item.external_id,
        "criterion": lambda row: (
            WITHHELD if is_withheld(row.judged.task_pk) else fitted(row.item.criterion)
        ),
        "item_points": lambda row: row.item.score,
        "mark": lambda row: row.mark,
        "points": lambda row: row.points,
        **through(lambda row: row.judged, caveats(study)),
        **provenance(results),
    }
    rubrics = Rubrics(study)
    rows = (
        _Mark(judged, side, number, item, mark)
        for judged in entries_of(results, marks=True)
        for side in judged.sides
        for number, (item, mark) in enumerate(rubrics.marks(judged, side), 1)
    )
    return sheet(columns, rows)
