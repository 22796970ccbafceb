from typing import Any

from accounts.access import SignedInRequest
from grading.results.charts import charts_on_offer
from grading.results.exports import JUDGE_TABLES, tables_on_offer
from grading.results.groups import known_breakdowns
from grading.results.loading import Results
from grading.results.pages.frame import results_page
from grading.results.parts.privacy import ABOUT_TASKS, has_private_tasks


@results_page("results/download_page.html")
def downloads(request: SignedInRequest, results: Results) -> dict[str, Any]:
    known = known_breakdowns(results)
    tables = tables_on_offer(results, request.user)
    return {
        "tables": tables,
        "has_private_tasks": has_private_tasks(results.study),
        "public_tables": [one for one in tables if one.name in ABOUT_TASKS],
        "judge_tables": [
            one for one in JUDGE_TABLES.values() if not results.automated and one.has_data(results)
        ],
        "breakdowns": known,
        "charts": charts_on_offer(results, known),
    }
