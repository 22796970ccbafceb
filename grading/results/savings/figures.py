"""The paper's formulas, for each system in a study."""

from collections.abc import Iterator
from dataclasses import dataclass

from blindgrade.stats import Estimate
from blindgrade.stats.saving import Savings, savings
from grading.results.loading import Results
from grading.results.savings import values
from grading.results.savings.inputs import Input, Inputs, Source
from grading.results.savings.values import Quantity, Values
from grading.results.win_rates import ONE_GRADER, Record, win_rates
from tasks.sources.models import System


@dataclass(frozen=True)
class Measure:
    """One system's savings in time, or in cost."""

    name: str
    """`time` or `cost`."""
    ratios: Savings
    expert: Input
    review: Input
    model: Input

    @property
    def inputs(self) -> tuple[Input, Input, Input]:
        return self.expert, self.review, self.model

    @property
    def to_enter(self) -> list[str]:
        return [one.basis for one in self.inputs if one.source == Source.UNKNOWN]

    @property
    def reasons(self) -> list[str]:
        """Why a ratio or a bound is missing."""
        naive, *reviewed = self.ratios.naive, self.ratios.try_once, self.ratios.try_n
        lacking = reviewed if naive.value is not None else [naive, *reviewed]
        return self.to_enter or list(dict.fromkeys(one.reason for one in lacking if one.reason))


@dataclass(frozen=True)
class SystemSavings:
    system: str
    accepted: Estimate
    """w: its rate against the baseline."""
    accept: str
    """Which rate that is: `win-or-tie` or `win`."""
    tries: float
    """n, which is infinite unless it was entered."""
    time: Measure
    cost: Measure
    wage: Input
    caveats: tuple[str, ...]
    is_what_if: bool

    @property
    def measures(self) -> tuple[Measure, Measure]:
        return self.time, self.cost


def savings_of(results: Results, what_if: Values | None = None) -> list[SystemSavings]:
    """By the system's name. `what_if` replaces some inputs, and nothing of it is stored."""
    return savings_from(Inputs(results, what_if))


def savings_from(inputs: Inputs) -> list[SystemSavings]:
    records = {record.system: record for record in win_rates(inputs.results)}
    return [_of_system(system, records[system.name], inputs) for system in inputs.systems]


def baseline_caveat(results: Results) -> str:
    if results.baseline.kind == System.Kind.EXPERT:
        return ""
    return (
        f"The baseline, {results.baseline}, is not known to be an expert’s work. "
        "These figures hold only if work as good as the baseline’s would be accepted."
    )


def _of_system(system: System, record: Record, inputs: Inputs) -> SystemSavings:
    accepted = record.rates.win if inputs.accept == values.WIN else record.rates.win_or_tie

    def measure(name: str, *quantities: Quantity) -> Measure:
        expert, review, model = map(inputs.of, quantities)
        ratios = savings(
            accepted,
            expert=expert.value,
            review=review.value,
            model=model.value,
            tries=inputs.tries,
        )
        return Measure(name, ratios, expert, review, model)

    return SystemSavings(
        system=system.name,
        accepted=accepted,
        accept=inputs.accept,
        tries=inputs.tries,
        time=measure(
            "time", values.EXPERT_MINUTES, values.REVIEW_MINUTES, values.model_minutes(system)
        ),
        cost=measure("cost", values.EXPERT_COST, values.REVIEW_COST, values.model_cost(system)),
        wage=inputs.of(values.WAGE),
        caveats=tuple(_caveats(record, inputs.results)),
        is_what_if=bool(inputs.what_if),
    )


def _caveats(record: Record, results: Results) -> Iterator[str]:
    if record.rests_on_one_grader:
        yield ONE_GRADER
    if caveat := baseline_caveat(results):
        yield caveat
