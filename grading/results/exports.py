"""The tables that a study exports. Columns are public: add to the end, and never rename."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from blindgrade.stats import Estimate
from blindgrade.tables import write_csv
from grading.models import Study
from grading.results.grades import LOSS, TIE, WIN, Grade, grades_in
from grading.results.win_rates import GROUPINGS, Record, records_of
from grading.studies.contents import contents_of
from grading.studies.lineup import lineup_of

EXCEL_MARK = "\N{BYTE ORDER MARK}"  # without it Excel reads UTF-8 as a legacy encoding
_SCORES = {WIN: 1, TIE: 0.5, LOSS: 0}

Cell = str | int | float | bool | None
_Row = TypeVar("_Row")


def export_table(*, study: Study, table: str, by: str = "", actor: Person | None) -> Iterator[str]:
    """The lines of a CSV file. Any refusal comes before the first of them."""
    if table not in TABLES:
        raise Refusal(f"There is no table “{table}”. Choose from: {', '.join(TABLES)}.")
    if by and table != "win-rates":
        raise Refusal(f"The table “{table}” has a row for each judgment, and cannot be grouped.")
    if by and by not in GROUPINGS:
        raise Refusal(
            f"Win rates cannot be grouped by “{by}”. Choose from: {', '.join(GROUPINGS)}."
        )
    if study.state == Study.State.DRAFT:
        raise Refusal(f"The study “{study}” has not opened, so it has no results.")
    audit.record("results.exported", actor=actor, study=study.pk, table=table, by=by)
    return TABLES[table](study, by)


def _win_rates(study: Study, by: str) -> Iterator[str]:
    contents = contents_of(study)
    records = records_of(contents, list(grades_in(study, contents.lineup)), by=by)
    columns: dict[str, Callable[[Record], Cell]] = {
        "system": lambda row: row.system,
        "baseline": lambda row: row.baseline,
        "tasks": lambda row: row.rates.win.tasks,
        "grades": lambda row: row.rates.win.grades,
        "wins": lambda row: row.wins,
        "ties": lambda row: row.ties,
        "losses": lambda row: row.losses,
        **_with_bounds("win_rate", lambda row: row.rates.win),
        **_with_bounds("win_or_tie_rate", lambda row: row.rates.win_or_tie),
        **({by: lambda row: row.group} if by else {}),
        "graders": lambda row: row.graders,
        "interval_allows_for_graders": lambda row: row.rates.win.allows_for_graders,
        "tasks_only_win_rate_low": lambda row: row.tasks_only.win.low,
        "tasks_only_win_rate_high": lambda row: row.tasks_only.win.high,
        "tasks_only_win_or_tie_rate_low": lambda row: row.tasks_only.win_or_tie.low,
        "tasks_only_win_or_tie_rate_high": lambda row: row.tasks_only.win_or_tie.high,
        "first_exposure_tasks": lambda row: row.first_exposure.win.tasks,
        "first_exposure_grades": lambda row: row.first_exposure.win.grades,
        **_with_bounds("first_exposure_win_rate", lambda row: row.first_exposure.win),
        **_with_bounds("first_exposure_win_or_tie_rate", lambda row: row.first_exposure.win_or_tie),
        "comparisons": lambda row: row.left_out.comparisons,
        "excluded_comparisons": lambda row: row.left_out.excluded,
        "held_comparisons": lambda row: row.left_out.held,
        "unopenable_comparisons": lambda row: row.left_out.unopenable,
        "handed_back": lambda row: row.left_out.handed_back,
        "missing_tasks": lambda row: row.left_out.missing_tasks,
        "baseline_missing_tasks": lambda row: row.left_out.baseline_missing_tasks,
        "provisional": lambda row: study.state != Study.State.LOCKED,
        "synthetic": lambda row: study.task_set.synthetic,
        "excluded_grades": lambda row: row.excluded.grades,
        "excluded_wins": lambda row: row.excluded.wins,
        "excluded_ties": lambda row: row.excluded.ties,
        "excluded_losses": lambda row: row.excluded.losses,
        **_with_bounds("with_excluded_win_rate", lambda row: row.with_excluded.win),
        **_with_bounds("with_excluded_win_or_tie_rate", lambda row: row.with_excluded.win_or_tie),
    }
    return _lines(columns, records)


def _judgments(study: Study, by: str) -> Iterator[str]:
    lineup = lineup_of(study)
    names = {system.pk: system.name for system in lineup.systems}

    def shown(grade: Grade, *, first: bool) -> str:
        return names[grade.system_id] if grade.system_shown_first == first else lineup.baseline.name

    columns: dict[str, Callable[[Grade], Cell]] = {
        "judgment_id": lambda grade: grade.judgment_id,
        "task_id": lambda grade: grade.version.task.external_id,
        "sector": lambda grade: grade.version.sector,
        "occupation": lambda grade: GROUPINGS["occupation"](grade.version),
        "system": lambda grade: names[grade.system_id],
        "sample": lambda grade: grade.sample,
        "baseline": lambda grade: lineup.baseline.name,
        "baseline_sample": lambda grade: grade.baseline_sample,
        "grader": lambda grade: grade.grader,
        "shown_as_a": lambda grade: shown(grade, first=True),
        "shown_as_b": lambda grade: shown(grade, first=False),
        "verdict": lambda grade: grade.verdict,
        "outcome": lambda grade: grade.outcome,
        "score": lambda grade: _SCORES[grade.outcome],
        "critique": lambda grade: grade.critique,
        "exposure": lambda grade: grade.exposure,
        "submitted_at": lambda grade: grade.submitted_at.isoformat(timespec="seconds"),
        "synthetic": lambda grade: study.task_set.synthetic,
        "excluded": lambda grade: grade.is_excluded,
    }
    return _lines(columns, grades_in(study, lineup))


def _with_bounds(
    name: str, estimate: Callable[[Record], Estimate]
) -> dict[str, Callable[[Record], Cell]]:
    return {
        name: lambda row: estimate(row).rate,
        f"{name}_low": lambda row: estimate(row).low,
        f"{name}_high": lambda row: estimate(row).high,
    }


def _lines(columns: dict[str, Callable[[_Row], Cell]], rows: Iterable[_Row]) -> Iterator[str]:
    return write_csv(list(columns), ([cell(row) for cell in columns.values()] for row in rows))


TABLES = {"win-rates": _win_rates, "judgments": _judgments}
