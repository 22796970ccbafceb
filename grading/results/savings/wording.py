"""Phrases that the savings' page and command share."""

import math

from blindgrade.stats.saving import Ratio
from grading.results.savings import values
from grading.results.savings.figures import SystemSavings
from grading.results.savings.inputs import Input


def amount(given: Input) -> str:
    if given.value is None:
        return "–"
    digits = f"{given.value:,.2f}" if given.value >= 0.1 else f"{given.value:.6f}".rstrip("0")
    if given.quantity.unit == values.MINUTES:
        return f"{digits.rstrip('0').rstrip('.')} min"
    return f"${digits.rstrip('.')}{' an hour' if given.quantity == values.WAGE else ''}"


def times(ratio: float | None) -> str:
    if ratio is None:
        return "–"
    return f"{ratio:,.{0 if ratio >= 100 else 2}f}×"


def bounds(ratio: Ratio) -> str:
    if ratio.low is None:
        return ""
    upper = "or more" if ratio.high is None else f"to {times(ratio.high)}"
    return f"{times(ratio.low)} {upper}"


def try_n(tries: float) -> str:
    if math.isinf(tries):
        return "Try until accepted"
    return "Try at most once" if tries == 1 else f"Try up to {tries:,.0f} times"


def cells(found: SystemSavings) -> list[tuple[str, str]]:
    """Each ratio with its bounds: naive, once and n for time, and then for cost."""
    return [
        (times(ratio.value), bounds(ratio))
        for one in found.measures
        for ratio in (one.ratios.naive, one.ratios.try_once, one.ratios.try_n)
    ]


def notes(found: list[SystemSavings]) -> list[str]:
    """Each once, with the systems that it is about unless that is all of them."""
    about: dict[str, list[str]] = {}
    for one in found:
        for note in dict.fromkeys([*one.time.reasons, *one.cost.reasons, *one.caveats]):
            shared = note.replace(f" a run of {one.system}.", " a run.")
            about.setdefault(shared, []).append(one.system)
    return [
        note if len(names) == len(found) else f"{', '.join(names)}: {note}"
        for note, names in about.items()
    ]
