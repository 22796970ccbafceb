"""Columns that mean the same in every table that has them."""

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any

from blindgrade.stats import Estimate, Interval
from grading.models import Guess, Study
from grading.results.exports.columns import Columns, constant, fitted
from grading.results.exports.entries import Entry
from grading.results.figures.rates import Rates
from grading.results.loading import Results
from grading.results.unblinding import Side
from grading.results.win_rates import GROUPINGS
from tasks.models import TaskVersion

TASK: Columns[TaskVersion] = {
    "task_id": lambda version: version.task.external_id,
    "sector": GROUPINGS["sector"],
    "occupation": GROUPINGS["occupation"],
}
JUDGMENT: Columns[Entry] = {
    "judgment_id": attrgetter("id"),
    "task_id": attrgetter("task_id"),
    "grader": attrgetter("grader"),
}
SIDE: Columns[Side] = {name: attrgetter(name) for name in ("label", "system", "sample")}


def caveats(study: Study) -> Columns[Entry]:
    return {
        "synthetic": constant(study.task_set.synthetic),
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


def guess_of(judged: Entry) -> str:
    """The label that the grader named, or their other answer."""
    side = judged.guessed_side
    return side.label if side else judged.guess or ""


def is_guessed(judged: Entry, side: Side) -> bool | None:
    if judged.guess in (None, Guess.Answer.CANNOT_TELL):
        return None
    return judged.guessed_position == side.position


def label_of(note: Mapping[str, Any], side: Side | None) -> str:
    """Empty for a note that is pinned nowhere."""
    return side.label if side else "reference" if note["file"] else ""


def notes_in_words(judged: Entry) -> str:
    """A line for each, such as "A, A-1.docx, page 3: The total is wrong"."""
    if not judged.notes:
        return ""
    notes = []
    for note in judged.notes:
        side = judged.side_at(note["position"])
        where = (label_of(note, side), note["file"], note["place"])
        notes.append(": ".join(filter(None, [", ".join(filter(None, where)), note["text"]])))
    return fitted("\n".join(notes), remark="too long for one cell; see the table notes")
