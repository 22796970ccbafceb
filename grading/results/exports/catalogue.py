"""Every table that a study exports: what it is, who may have it, and what it gives away."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from grading.models import Study
from grading.results.exports import (
    audit,
    corrections,
    exits,
    hours,
    judgments,
    notes,
    rankings,
    rubrics,
    win_rates,
)
from grading.results.unblinding import standing_in


class Shows(Enum):
    VERDICTS = auto()
    ORIGINS = auto()
    PEOPLE = auto()
    """For administrators only. It is no result, and goes on changing after the lock."""


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    about: str
    write: Callable[[Study, str], Iterator[str]]
    has_data: Callable[[Study], bool]
    shows: Shows = Shows.VERDICTS
    can_be_grouped: bool = False
    write_for_viewers: Callable[[Study, str], Iterator[str]] | None = None
    """If the read-only role gets less."""

    do_not_call_in_templates = True

    def __call__(self, study: Study, by: str) -> Iterator[str]:
        return self.write(study, by)


def _is_judged(study: Study) -> bool:
    return standing_in(study).exists()


def _systems_met(study: Study) -> bool:
    return study.design != Study.Design.BASELINE and _is_judged(study)


TABLES = {
    table.name: table
    for table in (
        Table(
            "win-rates",
            "Win rates",
            "Each system against the baseline, with intervals and what the rates leave out.",
            win_rates.against_baseline,
            _is_judged,
            can_be_grouped=True,
        ),
        Table(
            "head-to-head",
            "Head to head",
            "The same figures for every two systems that met.",
            win_rates.head_to_head,
            _systems_met,
            can_be_grouped=True,
        ),
        Table(
            "judgments",
            "Judgments and critiques",
            "Each verdict with its critique, notes and answers. A ranking has a row for each pair.",
            judgments.table,
            _is_judged,
        ),
        Table(
            "rankings",
            "Rankings",
            "Each deliverable in each judgment: its rank, why it lost, and its rubric points.",
            rankings.table,
            _is_judged,
        ),
        Table(
            "notes",
            "Notes",
            "Each note that a grader pinned, with its file and place.",
            notes.table,
            lambda study: standing_in(study).exclude(notes=[]).exists(),
        ),
        Table(
            "rubric-marks",
            "Rubric marks",
            "Each rubric item, as each grader marked it for each deliverable.",
            rubrics.table,
            lambda study: standing_in(study).exclude(rubric_marks=[]).exists(),
        ),
        Table(
            "corrections",
            "Corrections",
            "Every version of the judgments that graders corrected. Only the last one counts.",
            corrections.table,
            lambda study: standing_in(study).exclude(supersedes=None).exists(),
        ),
        Table(
            "exits",
            "Exits",
            "Each time that a grader handed work back with no verdict, and why.",
            exits.table,
            lambda study: exits.exits_in(study).exists(),
            Shows.ORIGINS,
            write_for_viewers=exits.table_without_details,
        ),
        Table(
            "hours",
            "Hours",
            "Each grader’s address and active time, for paying them. It holds no verdicts.",
            hours.table,
            lambda study: study.enrollments.exists(),
            Shows.PEOPLE,
        ),
        Table(
            "audit",
            "Audit log",
            "Who did what in this study, and each look at origins or results.",
            audit.table,
            lambda study: True,
            Shows.PEOPLE,
        ),
    )
}
