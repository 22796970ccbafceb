"""Time or money saved by trying a model before an expert does the work, by GDPval's formulas."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from blindgrade.errors import Refusal
from blindgrade.stats.win_rates import Estimate


@dataclass(frozen=True)
class Ratio:
    """The unaided expert's time or cost over that of a way of working. Above 1 is a saving."""

    value: float | None
    low: float | None = None
    high: float | None = None
    """The bounds carry the win rate's interval, and take times and costs as exact."""
    reason: str | None = None
    """Why the value or a bound is missing."""


@dataclass(frozen=True)
class Savings:
    naive: Ratio
    """The model's work is used unseen. It does not depend on the win rate, so it has no bounds."""
    try_once: Ratio
    """The expert reviews one try, and does the work if it falls short."""
    try_n: Ratio
    """The same after up to `tries` tries, each as likely to succeed as the first."""
    tries: float


def savings(
    accepted: Estimate | float | None,
    *,
    expert: float | None,
    model: float | None,
    review: float | None,
    tries: float = math.inf,
) -> Savings:
    """How many times faster, or cheaper, each way of working is than the expert alone.

    `accepted` is the rate at which the model's work is good enough; an `Estimate` from `win_rate`
    gives bounds too. `expert`, `model` and `review` are what a task takes, all in one unit of time
    or of money. None or NaN means unknown, and the ratios that need it say so.
    """
    if not (tries >= 1 and (math.isinf(tries) or tries % 1 == 0)):
        raise Refusal(f"`tries` must be a whole number from 1, or infinite, not {tries}.")
    estimate = accepted if isinstance(accepted, Estimate) else Estimate(accepted, None, None, 0, 0)
    rate = _known(estimate.rate, "accepted")
    if rate is not None and rate > 1:
        raise Refusal(f"`accepted` must be a rate from 0 to 1, not {rate:g}.")
    by_hand, run, check = _known(expert, "expert"), _known(model, "model"), _known(review, "review")

    if by_hand is None or by_hand == 0 or run is None:
        whose = "model" if by_hand else "expert"
        unknown = Ratio(None, reason=f"What a task takes the {whose} is not known.")
        return Savings(unknown, unknown, unknown, tries)
    naive = (
        Ratio(by_hand / run, reason="It does not depend on the win rate, so it has no interval.")
        if run
        else Ratio(None, reason="The model takes nothing, so the saving has no limit.")
    )
    if check is None or rate is None:
        missing = "What a review takes" if check is None else "The win rate"
        unknown = Ratio(None, reason=f"{missing} is not known.")
        return Savings(naive, unknown, unknown, tries)

    def after(count: float) -> Ratio:
        return _carried(lambda w: _ratio(w, count, by_hand, run + check), rate, estimate)

    return Savings(naive, after(1), after(tries), tries)


def _known(amount: float | None, name: str) -> float | None:
    if amount is None or math.isnan(amount):
        return None
    if not 0 <= amount < math.inf:
        raise Refusal(f"`{name}` must be a finite number from 0, not {amount:g}.")
    return float(amount)


def _ratio(rate: float, tries: float, by_hand: float, per_try: float) -> float | None:
    """None where the work would take nothing at all."""
    if rate == 0:
        return 0.0 if math.isinf(tries) else by_hand / (tries * per_try + by_hand)
    succeeds = 1.0 if rate == 1 else -math.expm1(tries * math.log1p(-rate))
    spent = per_try * succeeds / rate + (1 - succeeds) * by_hand
    return by_hand / spent if spent else None


def _carried(ratio: Callable[[float], float | None], rate: float, estimate: Estimate) -> Ratio:
    """A ratio rises with the rate, so the rate's bounds give its own."""
    value, no_limit = ratio(rate), "A try takes nothing, so the saving has no limit."
    if value is None:
        return Ratio(None, reason=no_limit)
    if estimate.low is None or estimate.high is None:
        return Ratio(value, reason="The win rate has no interval.")
    high = ratio(estimate.high)
    return Ratio(value, ratio(estimate.low), high, no_limit if high is None else None)
