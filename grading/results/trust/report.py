"""What the automated judges' report says of how far to trust them."""

from typing import Any

from grading.results.loading import Results
from grading.results.trust.agreement import judge_agreements
from grading.results.trust.conduct import conduct_of
from grading.results.trust.corrected import corrected_rates, notes_on
from grading.results.trust.fit import Fit
from grading.results.trust.habits import length_preferences
from grading.results.trust.verdicts import Trust


def trust_in_brief(results: Results) -> dict[str, Any]:
    trust = Trust.of(results)
    rates = corrected_rates(trust)
    return {
        "conduct": conduct_of(trust),
        "agreement": [row for row in judge_agreements(trust) if row.comparisons],
        "lengths": [row for row in length_preferences(trust) if row.shared.gap.count],
        "fit": Fit(trust),
        "rates": [row for row in rates if row.win],
        "rate_notes": notes_on(rates),
    }
