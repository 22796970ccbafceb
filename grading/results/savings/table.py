"""The table `savings`: a row for each system's time, and one for its cost."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from blindgrade.stats.saving import Ratio
from grading.results.exports.columns import Columns, Sheet, sheet, through
from grading.results.exports.shared import standing, with_bounds
from grading.results.loading import Results
from grading.results.savings.figures import Measure, SystemSavings, savings_of
from grading.results.savings.inputs import Input


class _Row(NamedTuple):
    of: SystemSavings
    measure: Measure


def savings_table(results: Results, by: str) -> Sheet:
    return sheet_of(results, savings_of(results))


def sheet_of(results: Results, found: Iterable[SystemSavings]) -> Sheet:
    columns: Columns[_Row] = {
        "system": lambda row: row.of.system,
        "baseline": lambda row: results.baseline.name,
        "measure": lambda row: row.measure.name,
        "naive": lambda row: row.measure.ratios.naive.value,
        **_ratio("try_once", lambda row: row.measure.ratios.try_once),
        **_ratio("try_n", lambda row: row.measure.ratios.try_n),
        "tries": lambda row: None if math.isinf(row.of.tries) else int(row.of.tries),
        "accept": lambda row: row.of.accept,
        **with_bounds("accept_rate", lambda row: row.of.accepted),
        "tasks": lambda row: row.of.accepted.tasks,
        "interval_allows_for_graders": lambda row: row.of.accepted.allows_for_graders,
        "unit": lambda row: row.measure.expert.quantity.unit,
        **_input("expert", lambda row: row.measure.expert),
        **_input("review", lambda row: row.measure.review),
        **_input("model", lambda row: row.measure.model),
        **_input("wage", lambda row: row.of.wage),
        "what_if": lambda row: row.of.is_what_if,
        "note": lambda row: " ".join([*row.measure.reasons, *row.of.caveats]),
        **standing(results),
    }
    return sheet(columns, (_Row(one, measure) for one in found for measure in one.measures))


def _ratio(name: str, ratio: Callable[[_Row], Ratio]) -> Columns[_Row]:
    columns: Columns[Ratio] = {
        name: lambda one: one.value,
        f"{name}_low": lambda one: one.low,
        f"{name}_high": lambda one: one.high,
    }
    return through(ratio, columns)


def _input(name: str, given: Callable[[_Row], Input]) -> Columns[_Row]:
    columns: Columns[Input] = {
        name: lambda one: one.value,
        f"{name}_source": lambda one: one.source.value,
        f"{name}_measured_on": lambda one: one.measured.count if one.measured else None,
        f"{name}_out_of": lambda one: one.measured.out_of if one.measured else None,
        f"{name}_basis": lambda one: one.basis,
    }
    return through(given, columns)
