from typing import Any

from accounts.access import SignedInRequest
from grading.results.loading import Results
from grading.results.pages.frame import results_page
from grading.results.parts.gaps import part_gaps
from grading.studies.parts import parts_in


@results_page("results/parts/page.html")
def parts_page(request: SignedInRequest, results: Results) -> dict[str, Any]:
    rows = part_gaps(results)
    parts = parts_in(results.study)
    return {
        "never_exported": parts is not None and not parts.exported,
        "rows": rows,
        "tasks_not_drawn": max((row.tasks_not_drawn for row in rows), default=0),
        "exported_private_tasks": max((row.exported_private_tasks for row in rows), default=0),
        "for_these_graders": any(
            row.win.low is not None and not row.win.allows_for_graders for row in rows
        ),
    }
