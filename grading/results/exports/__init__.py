"""The tables that a study exports. Columns are public: add to the end, and never rename."""

from collections.abc import Iterator
from dataclasses import replace

from accounts.audit import record, record_look
from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import Study
from grading.results.exports.catalogue import TABLES, Shows, Table
from grading.results.exports.columns import Cell
from grading.results.looks import record_results_look
from grading.results.unblinding import standing_in
from grading.results.win_rates import GROUPINGS

__all__ = ["EXCEL_MARK", "TABLES", "Cell", "export_table", "tables_on_offer"]

EXCEL_MARK = "\N{BYTE ORDER MARK}"  # without it Excel reads UTF-8 as a legacy encoding


def export_table(*, study: Study, table: str, by: str = "", actor: Person | None) -> Iterator[str]:
    """The lines of a CSV file. Any refusal comes before the first of them."""
    allowed = _tables_for(actor)
    if table not in allowed:
        raise Refusal(f"There is no table “{table}”. Choose from: {', '.join(allowed)}.")
    chosen = allowed[table]
    if by and not chosen.can_be_grouped:
        able = " and ".join(one.name for one in TABLES.values() if one.can_be_grouped)
        raise Refusal(f"The table “{table}” cannot be grouped. Only {able} can.")
    if by and by not in GROUPINGS:
        raise Refusal(
            f"Win rates cannot be grouped by “{by}”. Choose from: {', '.join(GROUPINGS)}."
        )
    if study.state == Study.State.DRAFT and chosen.shows != Shows.PEOPLE:
        raise Refusal(f"The study “{study}” has not opened, so it has no results.")
    _record(study, chosen, by, actor)
    return chosen(study, by)


def tables_on_offer(study: Study, person: Person) -> list[Table]:
    """Those that this person may download, and that the study has data for."""
    return [table for table in _tables_for(person).values() if table.has_data(study)]


def _tables_for(actor: Person | None) -> dict[str, Table]:
    if actor is None or actor.is_administrator:
        return TABLES
    return {
        name: replace(table, write=table.write_for_viewers or table.write)
        for name, table in TABLES.items()
        if table.shows != Shows.PEOPLE
    }


def _record(study: Study, table: Table, by: str, actor: Person | None) -> None:
    if table.shows == Shows.VERDICTS and (judgments := standing_in(study).count()):
        record_results_look(
            "results.exported",
            study=study,
            judgments=judgments,
            actor=actor,
            table=table.name,
            by=by,
        )
    elif table.shows == Shows.ORIGINS:
        record_look("origins.exported", actor=actor, study=study.pk, table=table.name)
    else:
        record("table.exported", actor=actor, study=study.pk, table=table.name)
