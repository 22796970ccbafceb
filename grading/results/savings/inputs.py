"""Each input of the formulas, with where it came from."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from grading.results.loading import Results
from grading.results.savings import values
from grading.results.savings.measuring import Measured, measurements, median_wage
from grading.results.savings.values import Quantity, Values
from grading.studies.wording import counted
from tasks.sources.models import System


class Source(StrEnum):
    MEASURED = "measured"
    ENTERED = "entered"
    DERIVED = "derived"
    """A time multiplied by the wage."""
    PUBLISHED = "published"
    """BLS's median wages."""
    WHAT_IF = "what-if"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Input:
    quantity: Quantity
    value: float | None
    source: Source
    basis: str
    """A sentence on what it rests on or, if it is unknown, what to enter."""
    measured: Measured | None = None


class Inputs:
    """A what-if outranks a measurement, and a measurement outranks an entered value."""

    def __init__(self, results: Results, what_if: Values | None = None) -> None:
        self.results, self.what_if = results, what_if or {}
        self.entered = values.entered_for(results.study)
        self.measured = measurements(results)
        chosen = {**self.entered, **self.what_if}
        self.accept: str = chosen.get("accept", values.WIN_OR_TIE)
        self.tries = float(chosen.get("tries", "inf"))
        self._median = median_wage(results) if chosen.get("fallback_wage") else None

    @cached_property
    def systems(self) -> list[System]:
        return [one for one in self.results.systems[:-1] if one.kind != System.Kind.EXPERT]

    @property
    def all(self) -> list[Input]:
        own = (of(one) for one in self.systems for of in (values.model_minutes, values.model_cost))
        return [self.of(quantity) for quantity in (*values.SHARED, *own)]

    def of(self, quantity: Quantity) -> Input:
        if quantity == values.EXPERT_COST:
            return self._cost(quantity, values.EXPERT_MINUTES)
        if quantity == values.REVIEW_COST:
            return self._cost(quantity, values.REVIEW_MINUTES)
        return self._given(quantity) or self._unknown(quantity, quantity.title)

    def _given(self, quantity: Quantity) -> Input | None:
        key = quantity.key
        if key in self.what_if:
            return _typed(quantity, self.what_if[key], Source.WHAT_IF, "Tried, and not stored.")
        if found := self.measured.get(key):
            basis = f"The mean of {found.count:,} of {counted(found.out_of, found.noun)}."
            unused = "The entered value is not used." if key in self.entered else ""
            basis = " ".join(filter(None, [basis, found.remark, unused]))
            return Input(quantity, found.mean, Source.MEASURED, basis, found)
        if key in self.entered:
            basis = "Entered by an administrator."
            return _typed(quantity, self.entered[key], Source.ENTERED, basis)
        if quantity == values.WAGE and (found := self._median):
            tasks = f"{found.count:,} of {counted(found.out_of, found.noun)}"
            basis = f"The mean, over {tasks}, of the occupation’s median wage. {found.remark}"
            return Input(quantity, found.mean, Source.PUBLISHED, basis, found)
        return None

    def _cost(self, cost: Quantity, time: Quantity) -> Input:
        given, minutes, wage = self._given(cost), self.of(time), self.of(values.WAGE)
        if minutes.value is None or wage.value is None:
            lacking = " and ".join(
                one.quantity.title for one in (minutes, wage) if one.value is None
            )
            return given or self._unknown(cost, f"{cost.title}, or {lacking}")
        # Whoever tries another time or wage expects the cost to follow.
        follows = Source.WHAT_IF in (minutes.source, wage.source) and cost.key not in self.what_if
        if given and not follows:
            return given
        basis = f"The time ({minutes.source}) multiplied by the wage ({wage.source})."
        return Input(cost, minutes.value / 60 * wage.value, Source.DERIVED, basis)

    def _unknown(self, quantity: Quantity, wanted: str) -> Input:
        advice = f"Enter {wanted}."
        if not self.results.is_provisional:
            advice = f"As a what-if, enter {wanted}."
        return Input(quantity, None, Source.UNKNOWN, advice)


def _typed(quantity: Quantity, value: float, source: Source, basis: str) -> Input:
    if value == quantity.in_the_paper:
        basis += " It is the GDPval paper’s figure, not this study’s."
    return Input(quantity, float(value), source, basis)
