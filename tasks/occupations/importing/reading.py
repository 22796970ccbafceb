"""From a published file to checked records. Nothing here touches the database."""

import io
import re
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any
from unicodedata import normalize

from blindgrade.errors import Refusal
from blindgrade.tables import Problems, Row, Table, read_table
from blindgrade.tables.cells import as_number, as_text, storable
from blindgrade.tables.problems import quoted, some_of
from tasks.occupations import kinds
from tasks.occupations.importing.files import File
from tasks.occupations.kinds import ALIASES, ONET_CODE
from tasks.occupations.models import Wage

Fields = dict[str, Any]
Records = dict[Hashable, Fields]
"""By what identifies a row in its table."""

_SHAPES = {
    ONET_CODE: (r"[0-9]{2}-[0-9]{4}\.[0-9]{2}", "13-2011.00"),
    "OCC_CODE": (r"[0-9]{2}-[0-9]{4}", "13-2011"),
    "Task ID": (r"[0-9]{1,9}(\.0+)?", "8823"),
}
_ACTIVITY_SHAPE = r"4\.A(\.\w{1,4}){3,6}", "4.A.1.a.1"
_WITHHELD, _TOP_CODED = ("*", "**", "~", ""), "#"
_NATIONAL = {"AREA_TITLE": "U.S.", "NAICS_TITLE": "Cross-industry"}
_TASK_TYPES = ("core", "supplemental", "n/a", "")
_LEVELS = Wage.Level.values


class _BadCell(Exception):
    """Its arguments are the column and the cause."""


def read_records(file: File, warnings: list[str]) -> Records:
    table, problems, records = _table(file), Problems(), Records()
    warnings += [f"{file.name}: {warning}" for warning in table.warnings]
    for row in table.rows:
        try:
            if record := _READERS[file.kind](row):
                _add(*record, records, file.kind.columns[0])
        except _BadCell as bad:
            problems.add(replace(row.problem(*bad.args), file=file.name))
    if not records and not problems.found:
        problems.add(f"{file.name} lists no {file.kind.noun}.")
    problems.advise("Nothing was imported. Use the file as it was published.")
    problems.refuse_if_any()
    return records


def _table(file: File) -> Table:
    kind = file.kind
    try:
        columns = kind.columns + kind.optional
        table = read_table(io.BytesIO(file.content), columns=columns, aliases=ALIASES)
        if lacking := kind.lacks(table.columns):
            raise Refusal(f"It has no column {some_of([quoted(one) for one in lacking], most=6)}.")
    except Refusal as refusal:
        raise Refusal(f"{file.name}: {refusal}\nNothing was imported.") from None
    return table


def _add(key: Hashable, fields: Fields, records: Records, column: str) -> None:
    earlier = records.setdefault(key, fields)
    if earlier.get("level") != fields.get("level"):
        # BLS lists a group that it does not split twice, as broad and as detailed.
        records[key] = max(earlier, fields, key=lambda one: _LEVELS.index(one["level"]))
    elif earlier != fields:
        raise _BadCell(column, f"{quoted(key)} is on an earlier row too, with other values.")


def _text(row: Row, column: str, *, needed: bool = True) -> str:
    try:
        text = " ".join(normalize("NFC", storable(as_text(row.cells.get(column)))).split())
    except Refusal as refusal:
        raise _BadCell(column, str(refusal)) from None
    if needed and not text:
        raise _BadCell(column, "It is empty. Was the file cut short?")
    return text


def _code(row: Row, column: str) -> str:
    pattern, example = _SHAPES.get(column, _ACTIVITY_SHAPE)
    text = _text(row, column)
    if not re.fullmatch(pattern, text) or len(text) > 30:
        raise _BadCell(column, f"{quoted(text)} is not a code like {example}.")
    return text


def _number(row: Row) -> int:
    return int(_code(row, "Task ID").partition(".")[0])


def _amount(row: Row, column: str) -> float | None:
    text = _text(row, column, needed=False)
    if text in (*_WITHHELD, _TOP_CODED):
        return None
    # BLS's cells are formatted 48,730, and none of them has three decimals.
    cell = text.replace(",", "") if re.fullmatch(r"\$?\d{1,3},\d{3}", text) else row.cells[column]
    try:
        amount = as_number(cell, may_use_decimal_comma=row.may_use_decimal_comma)
    except Refusal as refusal:
        raise _BadCell(column, str(refusal)) from None
    if amount is not None and not 0 < amount < 1e10:
        raise _BadCell(column, f"{quoted(text)} cannot be right. BLS writes * for “unknown”.")
    return amount


def _occupation(row: Row) -> tuple[Hashable, Fields]:
    title, description = _text(row, "Title"), _text(row, "Description", needed=False)
    return _code(row, ONET_CODE), {"title": title, "description": description}


def _task(row: Row) -> tuple[Hashable, Fields]:
    if (kind := _text(row, "Task Type", needed=False)).casefold() not in _TASK_TYPES:
        raise _BadCell("Task Type", f"{quoted(kind)} is none of Core, Supplemental and n/a.")
    return _number(row), {
        "occupation": _code(row, ONET_CODE),
        "statement": _text(row, "Task"),
        "is_core": kind.casefold() == "core",
    }


def _link(row: Row) -> tuple[Hashable, Fields]:
    return (_number(row), _code(row, "DWA ID")), {}


def _detailed(row: Row) -> tuple[Hashable, Fields]:
    fields = {"title": _text(row, "DWA Title"), "parent_code": _code(row, "IWA ID")}
    return _code(row, "DWA ID"), fields


def _intermediate(row: Row) -> tuple[Hashable, Fields]:
    fields = {"title": _text(row, "IWA Title"), "parent_code": _code(row, "Element ID")}
    return _code(row, "IWA ID"), fields


def _generalized(row: Row) -> tuple[Hashable, Fields] | None:
    """The file describes all of O*NET's model, of which the activities are one level of 4.A."""
    if not re.fullmatch(r"4\.A(\.\w+){3}", _text(row, "Element ID")):
        return None
    return _code(row, "Element ID"), {"title": _text(row, "Element Name")}


def _wage(row: Row) -> tuple[Hashable, Fields]:
    for column, national in _NATIONAL.items():
        text = _text(row, column, needed=False)
        if text and text.casefold() != national.casefold():
            cause = f"These wages are for {quoted(text)}. Take BLS’s national workbook."
            raise _BadCell(column, cause)
    if (level := _text(row, "O_GROUP").casefold()) not in _LEVELS:
        raise _BadCell("O_GROUP", f"{quoted(level)} is none of {', '.join(_LEVELS)}.")
    employment = _amount(row, "TOT_EMP")
    if employment is not None and not employment.is_integer():
        raise _BadCell("TOT_EMP", f"{employment:g} is not a whole number of jobs.")
    medians = [_text(row, column, needed=False) for column in ("H_MEDIAN", "A_MEDIAN")]
    return _code(row, "OCC_CODE"), {
        "title": _text(row, "OCC_TITLE"),
        "level": level,
        "employment": employment and int(employment),
        "mean_annual": _amount(row, "A_MEAN"),
        "median_hourly": _amount(row, "H_MEDIAN"),
        "median_annual": _amount(row, "A_MEDIAN"),
        "median_is_top_coded": _TOP_CODED in medians,
    }


_READERS: dict[kinds.Kind, Callable[[Row], tuple[Hashable, Fields] | None]] = {
    kinds.OCCUPATIONS: _occupation,
    kinds.TASKS: _task,
    kinds.LINKS: _link,
    kinds.DETAILED: _detailed,
    kinds.INTERMEDIATE: _intermediate,
    kinds.GENERALIZED: _generalized,
    kinds.WAGES: _wage,
}
