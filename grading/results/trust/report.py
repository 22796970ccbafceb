"""What the automated judges' report says of how far to trust them."""

from typing import Any

from grading.results.loading import Results
from grading.results.trust.agreement import judge_agreements
from grading.results.trust.conduct import conduct_of
from grading.results.trust.corrected import corrected_rates
from grading.results.trust.fit import Fit
from grading.results.trust.verdicts import Trust


def trust_in_brief(results: Results) -> dict[str, Any]:
    trust = Trust(results)
    return {
        "conduct": conduct_of(trust),
        "agreement": [row for row in judge_agreements(trust) if row.matched.graded.gap.count],
        "fit": Fit(trust),
        "rates": [row for row in corrected_rates(trust) if row.win],
    }
