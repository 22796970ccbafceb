"""The tables `weighted-win-rates` and `wages`."""

from collections import Counter
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from accounts.models import Occupation
from grading.results.exports.columns import Cell, Columns, Sheet, sheet
from grading.results.exports.shared import standing, with_bounds
from grading.results.loading import Results
from grading.results.weighted.pay import pay_in
from grading.results.weighted.rates import WeightedRecord, weighted_rates
from tasks.occupations.facts import Facts

_FACTS = (
    *("soc_code", "part_of", "employment", "mean_annual", "median_hourly", "median_annual"),
    *("total_wages", "wage_source"),
)


class _Paid(NamedTuple):
    title: str
    tasks: int
    facts: Facts | None


def rates_table(results: Results, by: str) -> Sheet:
    columns: Columns[WeightedRecord] = {
        "system": lambda row: row.system,
        "baseline": lambda row: results.baseline.name,
        "weighting": lambda row: row.weighting.name,
        "tasks": lambda row: row.win.tasks,
        "grades": lambda row: row.win.count,
        "effective_tasks": lambda row: float(row.effective_tasks),
        **with_bounds("win_rate", lambda row: row.win),
        **with_bounds("win_or_tie_rate", lambda row: row.win_or_tie),
        "unweighted_win_rate": lambda row: row.plain.win.rate,
        "unweighted_win_or_tie_rate": lambda row: row.plain.win_or_tie.rate,
        "left_out_tasks": lambda row: row.left_out_tasks,
        "occupations": lambda row: len(row.occupations),
        "total_weight": lambda row: round(row.total_weight, 2),
        "weight_graded": lambda row: row.weight_graded,
        "largest_task_share": lambda row: row.largest_share,
        "wage_source": lambda row: row.wage_source,
        "interval_allows_for_graders": lambda row: row.win.allows_for_graders,
        "note": lambda row: row.note,
        **standing(results),
    }
    return sheet(columns, (row for table in weighted_rates(results) for row in table.records))


def wages_table(results: Results, by: str) -> Sheet:
    def fact(name: str) -> Callable[[_Paid], Cell]:
        return lambda row: getattr(row.facts, name, None)

    columns: Columns[_Paid] = {
        "occupation": attrgetter("title"),
        "tasks": attrgetter("tasks"),
        "published_title": fact("title"),
        **{name: fact(name) for name in _FACTS},
        **standing(results),
    }
    return sheet(columns, _occupations(results))


def _occupations(results: Results) -> list[_Paid]:
    """Those with a grade against the baseline that counts."""
    pay, pairs = pay_in(results), results.against_baseline
    if pay is None:
        return []
    rows = pay.rows_of(results.comparisons.version_id[pairs.comparison])
    graded = np.unique(np.column_stack([pay.occupation_id[rows], pairs.task_id]), axis=0)
    counts, titles = Counter(graded[:, 0].tolist()), Occupation.objects.in_bulk(list(pay.wages))
    paid = [_Paid(titles[pk].title, n, pay.wages[pk]) for pk, n in counts.items() if pk in titles]
    return sorted(paid, key=lambda one: one.title.casefold())
