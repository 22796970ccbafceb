"""From a query to columns, with no model instance and no conversion for each row."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import BigIntegerField, Func, QuerySet, TextField
from django.db.models.functions import Cast, Coalesce

from blindgrade.stats.clusters import Floats, Integers, Mask

NONE = -1
"""In a column of integers."""


@dataclass(frozen=True)
class Fetched:
    rows: list[tuple[Any, ...]]

    def integers(self, column: int) -> Integers:
        return np.fromiter(map(itemgetter(column), self.rows), np.intp, len(self.rows))

    def floats(self, column: int) -> Floats:
        """NaN where it is null."""
        return np.array(list(map(itemgetter(column), self.rows)), np.float64)

    def distinct(self, column: int) -> tuple[list[Any], Integers]:
        """The values that occur, and which of them each row has."""
        values = list(map(itemgetter(column), self.rows))
        numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
        return list(numbers), np.fromiter(map(numbers.__getitem__, values), np.intp, len(values))

    def parsed(self, column: int) -> tuple[list[Any], Integers]:
        """The same for JSON, of which only the distinct texts are parsed."""
        texts, numbers = self.distinct(column)
        return [json.loads(text) for text in texts], numbers


def fetch(rows: QuerySet[Any], *columns: str | Func) -> Fetched:
    """In no order."""
    try:
        sql, parameters = rows.order_by().values_list(*columns).query.sql_with_params()
    except EmptyResultSet:
        return Fetched([])
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return Fetched(cursor.fetchall())


def as_text(field: str) -> Func:
    return Cast(field, TextField())


def or_none(field: str) -> Func:
    return Coalesce(field, NONE, output_field=BigIntegerField())


def locate(ids: Integers, among: Integers) -> tuple[Integers, Mask]:
    """Where each id is in a sorted column, and whether it is there at all."""
    if not among.size:
        return np.zeros(len(ids), np.intp), np.zeros(len(ids), np.bool_)
    places = np.minimum(np.searchsorted(among, ids), len(among) - 1)
    return places, among[places] == ids


def rows_by_key(keys: Integers) -> dict[int, Integers]:
    """The rows that have each key, in order."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    ends = [*starts[1:].tolist(), len(keys)]
    spans = zip(distinct.tolist(), starts.tolist(), ends, strict=False)
    return {key: order[start:end] for key, start, end in spans}


def numbered(labels: Sequence[Hashable], order: Sequence[Hashable]) -> Integers:
    numbers = {label: number for number, label in enumerate(order)}
    return np.fromiter(map(numbers.__getitem__, labels), np.intp, len(labels))
