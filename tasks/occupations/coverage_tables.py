"""A set's coverage as tables, for CSV files and the API."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from blindgrade.tables import write_csv
from blindgrade.tables.writing import Cell
from tasks.occupations.coverage import Coverage


@dataclass(frozen=True)
class CoverageTable:
    title: str
    rows: Callable[[Coverage], Sequence[Any]]
    columns: dict[str, str | Callable[[Any], Cell]]
    """For each, the row's attribute, or a function of the row."""

    def records(self, coverage: Coverage) -> list[dict[str, Cell]]:
        getters = {
            name: attrgetter(how) if isinstance(how, str) else how
            for name, how in self.columns.items()
        }
        return [{name: get(row) for name, get in getters.items()} for row in self.rows(coverage)]

    def csv(self, coverage: Coverage) -> str:
        """With the mark that Excel needs."""
        rows = (list(record.values()) for record in self.records(coverage))
        return "\ufeff" + "".join(write_csv(list(self.columns), rows))


def _own(*names: str, of: str = "") -> dict[str, str | Callable[[Any], Cell]]:
    return {name: f"{of}.{name}".lstrip(".") for name in names}


_TALLY: dict[str, str | Callable[[Any], Cell]] = {
    "tasks": "tally.tasks",
    "tasks_with_value": "tally.valued",
    "value": "tally.value",
}

TABLES = {
    "sectors": CoverageTable(
        "Sectors",
        attrgetter("sectors"),
        _own("sector", "occupations", "occupations_covered", "total_wages", "total_wages_covered")
        | _TALLY,
    ),
    "occupations": CoverageTable(
        "Occupations",
        attrgetter("occupations"),
        {"occupation": "facts.title"}
        | _own("code", "soc_code", "sector", "employment", "mean_annual", of="facts")
        | _own("median_hourly", "median_annual", "total_wages", "wage_source", of="facts")
        | _TALLY
        | {"tasks_in_specialties": lambda row: sum(count for _, count in row.specialties)}
        | {"tasks_tied": "tally.tied"}
        | _own("onet_tasks", "onet_tasks_covered"),
    ),
    "onet-tasks": CoverageTable(
        "O*NET tasks",
        attrgetter("onet_tasks"),
        _own("number", "code", "occupation", "statement", "is_core", "is_current")
        | _own("is_own", "tasks"),
    ),
    "activities": CoverageTable(
        "Work activities",
        attrgetter("activities"),
        _own("level", "code", "title", "parent_code", "is_in_reach", "tasks"),
    ),
    "tasks": CoverageTable(
        "Task values",
        attrgetter("tasks"),
        {
            "task_id": "external_id",
            "occupation": "occupation",
            "soc_code": lambda row: row.facts.soc_code if row.facts else "",
            "expert_hours": "hours",
            **_own("median_hourly", "value", "why_unknown"),
            "onet_tasks": lambda row: " ".join(map(str, row.onet_tasks)),
        },
    ),
}
