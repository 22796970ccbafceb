"""What the win-rates page and the report say of weighted rates."""

from collections.abc import Sequence
from dataclasses import dataclass

from grading.results.loading import Results
from grading.results.weighted.rates import TASK_VALUE, WeightedTable, weighted_rates
from grading.results.win_rates import Record

_READING = (
    "“Weight graded” is the share of the study’s known weight on which the system has a grade. "
    "Unequal weights cost precision: “effective tasks” is how many tasks of equal weight would say "
    "as much. The ranges are 95% Korn–Graubard intervals that allow for tasks, graders and that "
    "loss, and take hours and wages as exact. The unweighted rates are on the same tasks. No rate "
    "here is a share of wages that could be automated."
)
_NO_VALUES = "There is no rate by tasks’ value, since no graded task has both hours and a wage."


@dataclass(frozen=True)
class Section:
    tables: list[WeightedTable]

    @property
    def reading(self) -> str:
        has_values = any(table.weighting == TASK_VALUE for table in self.tables)
        return _READING if has_values else f"{_READING} {_NO_VALUES}"


def section_on(results: Results, order: Sequence[Record]) -> Section:
    """With the systems in the order of the plain rates, beside which it stands."""
    tables, places = weighted_rates(results), {row.system: at for at, row in enumerate(order)}
    for table in tables:
        table.records.sort(key=lambda one: places[one.system])
    return Section(tables)
