"""The table `parts`."""

from grading.results.exports.columns import Columns, Sheet, constant, sheet
from grading.results.exports.shared import standing, with_bounds, with_rates
from grading.results.loading import Results
from grading.results.parts.gaps import PartGap, part_gaps


def parts_table(results: Results, by: str) -> Sheet:
    columns: Columns[PartGap] = {
        "system": lambda row: row.system,
        "baseline": constant(results.baseline.name),
        "public_tasks": lambda row: row.public.win.tasks,
        "public_grades": lambda row: row.public.win.grades,
        **with_rates("public_", lambda row: row.public),
        "private_tasks": lambda row: row.private.win.tasks,
        "private_grades": lambda row: row.private.win.grades,
        **with_rates("private_", lambda row: row.private),
        **with_bounds("win_rate_gap", lambda row: row.win),
        **with_bounds("win_or_tie_rate_gap", lambda row: row.win_or_tie),
        "stands_out": lambda row: row.stands_out,
        "interval_allows_for_graders": lambda row: row.win.allows_for_graders,
        "tasks_not_drawn": lambda row: row.tasks_not_drawn,
        "exported_private_tasks": lambda row: row.exported_private_tasks,
        **standing(results),
        "note": lambda row: row.reading,
    }
    return sheet(columns, part_gaps(results))
