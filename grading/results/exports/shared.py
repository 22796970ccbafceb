"""Columns that mean the same in every table that has them."""

from collections.abc import Callable, Mapping
from typing import Any

from blindgrade.stats import Estimate, Interval
from grading.models import Guess, Study
from grading.results.exports.columns import Columns, fitted
from grading.results.figures.rates import Rates
from grading.results.loading import Results
from grading.results.unblinding import Judged, Side
from grading.results.win_rates import GROUPINGS
from tasks.models import TaskVersion

TASK: Columns[TaskVersion] = {
    "task_id": lambda version: version.task.external_id,
    "sector": GROUPINGS["sector"],
    "occupation": GROUPINGS["occupation"],
}
JUDGMENT: Columns[Judged] = {
    "judgment_id": lambda judged: judged.judgment.pk,
    "task_id": lambda judged: judged.version.task.external_id,
    "grader": lambda judged: judged.grader,
}
SIDE: Columns[Side] = {
    "label": lambda side: side.label,
    "system": lambda side: side.system,
    "sample": lambda side: side.sample,
}


def caveats(study: Study) -> Columns[Judged]:
    return {
        "synthetic": lambda judged: study.task_set.synthetic,
        "excluded": lambda judged: bool(judged.excluded),
    }


def provenance(results: Results) -> Columns[Any]:
    return {
        "blinded_here": lambda row: results.is_blinded_here,
        "automated": lambda row: results.automated,
    }


def standing(results: Results) -> Columns[Any]:
    """How a table of figures ends."""
    return {
        "provisional": lambda row: results.is_provisional,
        "synthetic": lambda row: results.study.task_set.synthetic,
        **provenance(results),
    }


def with_bounds(name: str, figure: Callable[[Any], Estimate | Interval]) -> Columns[Any]:
    def value(found: Estimate | Interval) -> float | None:
        return found.rate if isinstance(found, Estimate) else found.value

    return {
        name: lambda row: value(figure(row)),
        f"{name}_low": lambda row: figure(row).low,
        f"{name}_high": lambda row: figure(row).high,
    }


def with_rates(prefix: str, rates: Callable[[Any], Rates]) -> Columns[Any]:
    return {
        **with_bounds(f"{prefix}win_rate", lambda row: rates(row).win),
        **with_bounds(f"{prefix}win_or_tie_rate", lambda row: rates(row).win_or_tie),
    }


def guess_of(judged: Judged) -> str:
    """The label that the grader named, or their other answer."""
    guess, side = judged.guess, judged.guessed_side
    return side.label if side else guess.answer if guess else ""


def is_guessed(judged: Judged, side: Side) -> bool | None:
    guess = judged.guess
    if guess is None or guess.answer == Guess.Answer.CANNOT_TELL:
        return None
    return guess.position == side.position


def label_of(note: Mapping[str, Any], side: Side | None) -> str:
    """Empty for a note that is pinned nowhere."""
    return side.label if side else "reference" if note["file"] else ""


def notes_in_words(judged: Judged) -> str:
    """A line for each, such as "A, A-1.docx, page 3: The total is wrong"."""
    notes = []
    for note in judged.judgment.notes:
        side = judged.side_at(note["position"])
        where = (label_of(note, side), note["file"], note["place"])
        notes.append(": ".join(filter(None, [", ".join(filter(None, where)), note["text"]])))
    return fitted("\n".join(notes), remark="too long for one cell; see the table notes")
