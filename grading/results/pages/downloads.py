from typing import Any

from accounts.access import SignedInRequest
from grading.results.charts import CHARTS
from grading.results.exports import tables_on_offer
from grading.results.groups import BREAKDOWNS
from grading.results.loading import Results
from grading.results.pages.frame import results_page


@results_page("results/download_page.html")
def downloads(request: SignedInRequest, results: Results) -> dict[str, Any]:
    return {
        "tables": tables_on_offer(results, request.user),
        "breakdowns": BREAKDOWNS.values(),
        "charts": CHARTS.values(),
    }
