"""Every table that a study exports: what it is, who may have it, and what it gives away."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from grading.models import Study
from grading.results.exports import (
    audit,
    corrections,
    exits,
    figures,
    hours,
    judgments,
    notes,
    rankings,
    rubrics,
    win_rates,
)
from grading.results.exports.columns import Sheet
from grading.results.exports.formats import csv_lines
from grading.results.loading import Results
from grading.results.parts.gaps import has_parts
from grading.results.parts.table import parts_table
from grading.results.savings.table import savings_table
from grading.results.weighted.rates import are_published
from grading.results.weighted.tables import rates_table, wages_table
from grading.studies.lineup import lineup_of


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
    build: Callable[[Results, str], Sheet]
    """From the results and a breakdown's name, which is empty unless it can be grouped."""
    has_data: Callable[[Results], bool]
    shows: Shows = Shows.VERDICTS
    can_be_grouped: bool = False
    build_for_viewers: Callable[[Results, str], Sheet] | None = None
    """If the read-only role gets less."""
    can_be_automated: bool = True

    do_not_call_in_templates = True

    def __call__(self, study: Study, by: str) -> Iterator[str]:
        return csv_lines(self.build(Results(study), by))


def _is_judged(results: Results) -> bool:
    return results.is_judged


def _systems_met(results: Results) -> bool:
    return results.study.design != Study.Design.BASELINE and results.is_judged


def _has_two_systems(results: Results) -> bool:
    return results.is_judged and len(lineup_of(results.study).systems) > 1


def _is_marked(results: Results) -> bool:
    is_scored = results.study.rubric == Study.Rubric.SCORED
    return is_scored and results.standing.exclude(rubric_marks=[]).exists()


def _has_guesses(results: Results) -> bool:
    return results.study.ask_guess and results.is_judged and not results.automated


def _has_failures(results: Results) -> bool:
    is_asked = bool(results.study.loss_reasons or results.study.ask_severity)
    return is_asked and not results.automated and results.is_judged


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
            "ratings",
            "Ratings",
            "Every system on one scale, with the baseline at 1000.",
            figures.ratings_table,
            _is_judged,
        ),
        Table(
            "differences",
            "Differences",
            "Whether one system does better against the baseline than another.",
            figures.differences_table,
            _has_two_systems,
        ),
        Table(
            "agreement",
            "Agreement",
            "How often graders who saw the same work gave the same verdict.",
            figures.agreement_table,
            _is_judged,
        ),
        Table(
            "graders",
            "Graders",
            "Each grader’s side bias, ties, agreement and time, under their pseudonym.",
            figures.graders_table,
            _is_judged,
        ),
        Table(
            "blinding",
            "Blinding test",
            "How often graders could tell which deliverable a person made.",
            figures.blinding_table,
            _has_guesses,
        ),
        Table(
            "late-guesses",
            "Late guesses",
            "The blinding test without the guesses that graders put off.",
            figures.late_guesses_table,
            _has_guesses,
        ),
        Table(
            "rubric-scores",
            "Rubric scores",
            "How much of the rubric each system met.",
            figures.rubric_scores_table,
            _is_marked,
        ),
        Table(
            "failures",
            "Failures",
            "Why each system’s deliverables lost, and how badly.",
            figures.failures_table,
            _has_failures,
        ),
        Table(
            "savings",
            "Savings",
            "Time and cost against an unaided expert, with the source of every input.",
            savings_table,
            _is_judged,
        ),
        Table(
            "weighted-win-rates",
            "Wage-weighted win rates",
            "Each system against the baseline, with work counted by what it is paid.",
            rates_table,
            are_published,
        ),
        Table(
            "wages",
            "Wages",
            "The employment and wages of each graded occupation, as the weighted rates use them.",
            wages_table,
            are_published,
        ),
        Table(
            "parts",
            "Public and private parts",
            "Each system’s win rate on the public and on the private tasks, and the gap.",
            parts_table,
            has_parts,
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
            lambda results: results.standing.exclude(notes=[]).exists(),
        ),
        Table(
            "rubric-marks",
            "Rubric marks",
            "Each rubric item, as each grader marked it for each deliverable.",
            rubrics.table,
            _is_marked,
            build_for_viewers=rubrics.table_for_viewers,
        ),
        Table(
            "corrections",
            "Corrections",
            "Every version of the judgments that graders corrected. Only the last one counts.",
            corrections.table,
            lambda results: results.standing.exclude(supersedes=None).exists(),
            can_be_automated=False,
        ),
        Table(
            "exits",
            "Exits",
            "Each time that a grader handed work back with no verdict, and why.",
            exits.table,
            lambda results: exits.exits_in(results.study).exists(),
            Shows.ORIGINS,
            build_for_viewers=exits.table_without_details,
            can_be_automated=False,
        ),
        Table(
            "hours",
            "Hours",
            "Each grader’s address and active time, for paying them. It holds no verdicts.",
            hours.table,
            lambda results: not results.study.is_imported and results.study.enrollments.exists(),
            Shows.PEOPLE,
            can_be_automated=False,
        ),
        Table(
            "audit",
            "Audit log",
            "Who did what in this study, and each look at origins or results.",
            audit.table,
            lambda results: True,
            Shows.PEOPLE,
            can_be_automated=False,
        ),
    )
}
