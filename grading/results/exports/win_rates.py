"""The tables `win-rates` and `head-to-head`."""

from collections.abc import Callable, Iterator

from blindgrade.stats import Estimate
from grading.models import Study
from grading.results import win_rates
from grading.results.exports.columns import Columns, lines
from grading.results.grades import grades_in
from grading.results.win_rates import Record
from grading.studies.contents import contents_of

_ONLY_AGAINST_THE_BASELINE = ("missing_tasks", "baseline_missing_tasks", "practice_tasks")


def against_baseline(study: Study, by: str) -> Iterator[str]:
    contents = contents_of(study)
    records = win_rates.records_of(contents, list(grades_in(study, contents.lineup)), by=by)
    return lines(_columns(study, by, other_side="baseline"), records)


def head_to_head(study: Study, by: str) -> Iterator[str]:
    contents = contents_of(study)
    records = win_rates.head_to_head(contents, list(grades_in(study, contents.lineup)), by=by)
    columns = _columns(study, by, other_side="opponent")
    kept = {name: cell for name, cell in columns.items() if name not in _ONLY_AGAINST_THE_BASELINE}
    return lines(kept, records)


def _columns(study: Study, by: str, *, other_side: str) -> Columns[Record]:
    return {
        "system": lambda row: row.system,
        other_side: lambda row: row.baseline,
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
        "practice_tasks": lambda row: row.left_out.practice_tasks,
    }


def _with_bounds(name: str, estimate: Callable[[Record], Estimate]) -> Columns[Record]:
    return {
        name: lambda row: estimate(row).rate,
        f"{name}_low": lambda row: estimate(row).low,
        f"{name}_high": lambda row: estimate(row).high,
    }
