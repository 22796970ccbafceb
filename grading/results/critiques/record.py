"""All that one judgment holds, with its origins put back."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from grading.models import Judgment, Study
from grading.models.readiness import unprepared_files
from grading.results.exports.shared import label_of
from grading.results.figures.blinding import LATE_AFTER
from grading.results.unblinding import Judged, Side
from grading.studies.trial import trial_desk, trial_token_of
from grading.workspace.answers.rubric import Score, score_of
from grading.workspace.desk import Desk
from tasks.models import RubricItem

_MARKS = {
    Judgment.Mark.MET: "Met",
    Judgment.Mark.NOT_MET: "Not met",
    Judgment.Mark.CANNOT_JUDGE: "Cannot be judged",
}


@dataclass(frozen=True)
class Note:
    where: str
    text: str


def verdict_of(judged: Judged) -> str:
    """Such as "B (gpt-5) > A (expert)"."""
    sides = sorted(judged.sides, key=lambda side: side.rank)
    words = [f"{side.label} ({side.system})" for side in sides]
    if len(sides) == 2:
        return (" tied with " if sides[0].rank == sides[1].rank else " beat ").join(words)
    signs = ["", *(" = " if a.rank == b.rank else " > " for a, b in pairwise(sides))]
    return "".join(sign + word for sign, word in zip(signs, words, strict=True))


def guess_delay(judged: Judged) -> float | None:
    """In seconds, if the guess came late."""
    delay = judged.guess and judged.guess.created_at - judged.judgment.created_at
    return delay.total_seconds() if delay and delay > LATE_AFTER else None


def notes_of(judged: Judged) -> list[Note]:
    def where(note: dict[str, Any]) -> str:
        label = label_of(note, judged.side_at(note["position"]))
        return ", ".join(filter(None, [note["file"] or label, note["place"]]))

    return [Note(where(note), note["text"]) for note in judged.judgment.notes]


def marks_of(judged: Judged) -> list[tuple[RubricItem, list[str]]]:
    """Each item, with a mark for each side in the order shown."""
    marks = judged.judgment.rubric_marks
    items = RubricItem.objects.filter(version=judged.version).defer("details") if marks else ()
    return [
        (item, [_MARKS[marks[side.position][at]] for side in judged.sides])
        for at, item in enumerate(items)
    ]


def scores_of(judged: Judged, items: list[RubricItem]) -> list[tuple[Side, Score | None]]:
    marks, points = judged.judgment.rubric_marks, [item.score for item in items]
    return [
        (side, score_of(points, marks[side.position]) if items else None) for side in judged.sides
    ]


def versions_of(judgment: Judgment) -> list[int]:
    """The ids, the first version first. The last is the one that stands."""
    if judgment.assignment_id is None:
        return [judgment.pk]
    versions = Judgment.objects.filter(assignment=judgment.assignment_id)
    return list(versions.order_by("pk").values_list("pk", flat=True))


def desk_of(study: Study, judgment: Judgment) -> Desk | None:
    """As the grader had it, at the addresses of "View as a grader". None if it has no files."""
    comparison = judgment.comparison
    packet_at = dict(comparison.candidates.values_list("position", "packet"))
    sides: list[int | None] = [packet_at[position] for position in judgment.display_order]
    # An imported vote can be on a comparison that nobody here could be given yet.
    unprepared = unprepared_files(study.pk).filter(packet__in=[*sides, comparison.references_id])
    if None in sides or unprepared.exists():
        return None
    return trial_desk(trial_token_of(study, comparison.version, comparison.references_id, sides))
