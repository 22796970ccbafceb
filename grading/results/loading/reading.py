"""From a query to columns, with no model instance and no conversion for each row."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import BigIntegerField, Func, QuerySet
from django.db.models.functions import Cast, Coalesce

from blindgrade.stats.clusters import Floats, Integers, Mask

NONE = -1
"""In a column of integers."""


@dataclass(frozen=True)
class Fetched:
    rows: list[tuple[Any, ...]]

    def integers(self, column: int) -> Integers:
        return np.fromiter(map(itemgetter(column), self.rows), np.intp, len(self.rows))


@dataclass(frozen=True)
class Gathered:
    """Each column as one text, with a line for each row."""

    count: int
    texts: Sequence[str]

    def integers(self, column: int) -> Integers:
        return np.fromstring(self.texts[column], np.intp, self.count, sep="\n")

    def floats(self, column: int) -> Floats:
        return np.fromstring(self.texts[column], np.float64, self.count, sep="\n")

    def lines(self, column: int) -> list[str]:
        return self.texts[column].split("\n") if self.count else []

    def distinct(self, column: int) -> tuple[list[str], Integers]:
        """The values that occur, and which of them each row has."""
        values = self.lines(column)
        found = list(dict.fromkeys(values))
        return found, numbered(values, found)

    def parsed(self, column: int) -> tuple[list[Any], Integers]:
        """The same for JSON, of which only the distinct texts are parsed."""
        texts, numbers = self.distinct(column)
        return [json.loads(text) for text in texts], numbers


def fetch(rows: QuerySet[Any], *columns: str | Func) -> Fetched:
    """In no order."""
    return Fetched(_run("{}", rows, columns))


def gather(rows: QuerySet[Any], *columns: str | Func) -> Gathered:
    """For many rows, in no order. The database joins each column into one text, in under half the
    time that handing over the rows takes. No value may be null or hold a line break; JSON has none.
    """
    names = [f"c{number}" for number in range(len(columns))]
    join = (
        "string_agg({}::text, '\n')"
        if connection.vendor == "postgresql"
        else "group_concat({}, '\n')"
    )
    joined = ", ".join(join.format(name) for name in names)
    around = f"WITH found ({', '.join(names)}) AS ({{}}) SELECT count(*), {joined} FROM found"
    count, *texts = (_run(around, rows, columns) or [(0,)])[0]
    if not count:
        return Gathered(0, [""] * len(columns))
    if any(text is None or text.count("\n") != count - 1 for text in texts):
        raise ValueError("A gathered column holds a null or a line break.")
    return Gathered(count, texts)


def _run(around: str, rows: QuerySet[Any], columns: Sequence[str | Func]) -> list[tuple[Any, ...]]:
    try:
        sql, parameters = rows.order_by().values_list(*columns).query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(around.format(sql), parameters)
        return list(cursor.fetchall())


def or_none(field: str) -> Func:
    return Coalesce(field, NONE, output_field=BigIntegerField())


def seconds_between(start: str, end: str) -> Func:
    """Whole ones, and NONE if either is null. Django's own subtraction calls Python for each row
    on SQLite."""
    if connection.vendor == "postgresql":
        gap = Func(end, start, template="extract(epoch FROM %(expressions)s)", arg_joiner=" - ")
    else:
        template = "(julianday(%(expressions)s)) * 86400"
        gap = Func(end, start, template=template, arg_joiner=") - julianday(")
    return Coalesce(Cast(gap, BigIntegerField()), NONE, output_field=BigIntegerField())


def locate(ids: Integers, among: Integers) -> tuple[Integers, Mask]:
    """Where each id is in a sorted column, and whether it is there at all."""
    if not among.size:
        return np.zeros(len(ids), np.intp), np.zeros(len(ids), np.bool_)
    places = np.minimum(np.searchsorted(among, ids), len(among) - 1)
    return places, among[places] == ids


def rows_by_key(keys: Integers, among: Mask | None = None) -> dict[int, Integers]:
    """The rows that have each key, in order."""
    rows = np.arange(len(keys)) if among is None else np.flatnonzero(among)
    order = rows[np.argsort(keys[rows], kind="stable")]
    distinct, starts = np.unique(keys[order], return_index=True)
    ends = [*starts[1:].tolist(), len(order)]
    spans = zip(distinct.tolist(), starts.tolist(), ends, strict=False)
    return {key: order[start:end] for key, start, end in spans}


def numbered(labels: Sequence[Hashable], order: Sequence[Hashable]) -> Integers:
    numbers = {label: number for number, label in enumerate(order)}
    return np.fromiter(map(numbers.__getitem__, labels), np.intp, len(labels))
