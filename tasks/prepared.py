"""Queries that are built once, for the requests that graders make all day.

Django takes far longer to turn a queryset into SQL than the database takes to answer it, and
PostgreSQL takes longer to plan it. Here each is done once.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import wraps
from itertools import count
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.models import Expression, Q, QuerySet, Subquery, Value
from django.db.models.lookups import IsNull
from django.db.models.query import (  # type: ignore[attr-defined]
    FlatValuesListIterable,
    ModelIterable,
    ValuesListIterable,
    get_related_populators,
)

from accounts.models import Evidence, EvidenceChanged

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Instance = TypeVar("Instance", bound=models.Model)

_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:")  # SQLite has made it text by now
_FIELDS: dict[type, "models.Field[Any, Any]"] = {
    int: models.BigIntegerField(),
    str: models.TextField(),
    datetime: models.DateTimeField(),
}


def prepared(build: Callable[Arguments, "QuerySet[Any, Row]"]) -> Callable[Arguments, list[Row]]:
    """Turns a function that gives a queryset into one that gives its rows. No row is ever cached.

    `build` runs once for each mix of None, True and False among its arguments. In place of each
    number, text and time it gets a blank, which it may only pass on to the ORM. A named tuple may
    hold any of these. All else that `build` reads is fixed from then on.
    """
    statements: dict[tuple[object, ...], _Statement] = {}

    @wraps(build)
    def fetch(*args: Arguments.args, **kwargs: Arguments.kwargs) -> list[Row]:
        values = list(_flat((*args, *kwargs.values())))
        kinds = (*kwargs, *(one if _is_fixed(one) else type(one) for one in values))
        if kinds not in statements:
            places = count()
            blanks: Any = [_blanked(one, places) for one in args]
            named: Any = {name: _blanked(one, places) for name, one in kwargs.items()}
            statements[kinds] = _Statement(build(*blanks, **named))
        return statements[kinds].rows(values)

    return fetch


def only(rows: list[Row]) -> Row | None:
    """The row of a query that gives one at most."""
    return rows[0] if rows else None


def found(rows: QuerySet[Any]) -> Q:
    """As `Exists`, but asked for one outer row at a time, whatever the planner would prefer.

    A planner may turn EXISTS into a join, and then read a whole table to find one row.
    """
    return Q(IsNull(Subquery(rows.order_by().values_list(Value(1))[:1]), False))


def update_row(model: type[models.Model], pk: int, **values: object) -> None:
    """As `filter(pk=pk).update(...)` with plain values, at a fraction of the cost."""
    if issubclass(model, Evidence):
        raise EvidenceChanged(f"{model.__name__} rows are never updated")
    connection, meta = connections[DEFAULT_DB_ALIAS], model._meta
    fields: list[Any] = [meta.get_field(name) for name in values]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    given = [field.get_db_prep_save(values[field.name], connection) for field in fields]
    sql = f'UPDATE "{meta.db_table}" SET {changes} WHERE id = %s'
    with transaction.mark_for_rollback_on_error():
        _run(connection, sql, [*given, pk])


def save_fields(row: models.Model, names: Sequence[str]) -> None:
    update_row(type(row), row.pk, **{name: getattr(row, name) for name in names})


def inserted(row: Instance) -> Instance:
    """As `objects.create`, but the model's own `save` does not run."""
    connection, meta = connections[DEFAULT_DB_ALIAS], row._meta
    fields = [field for field in meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    given = [field.get_db_prep_save(field.pre_save(row, True), connection) for field in fields]
    sql = f'INSERT INTO "{meta.db_table}" ({columns}) VALUES ({", ".join(["%s"] * len(given))})'
    is_sqlite = connection.vendor == "sqlite"  # which has RETURNING only from 3.35
    with transaction.mark_for_rollback_on_error():
        cursor = _run(connection, sql if is_sqlite else f"{sql} RETURNING id", given)
        row.pk = cursor.lastrowid if is_sqlite else cursor.fetchone()[0]
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def keep_plans(*, connection: Any, **_: object) -> None:
    """Receives `connection_created`. Django's statements hold their values, and keep none."""
    if connection.vendor != "postgresql":
        return
    session, connection.prepared_cursors = connection.connection, {}
    with connection.wrap_database_errors:
        # A pooler announces a process id of its own. Behind one, a plan could go with its session.
        if session.execute("SELECT pg_backend_pid()").fetchone()[0] == session.info.backend_pid:
            # JIT would spend 300 ms compiling a search that ends at its first row.
            session.execute("SET plan_cache_mode = force_generic_plan; SET jit = off")
            session.prepare_threshold = 0


class _Blank(Expression):
    def __init__(self, place: int, field: "models.Field[Any, Any]") -> None:
        super().__init__(output_field=field)
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class _Statement:
    """Shared by all threads, so it keeps no connection."""

    def __init__(self, queryset: Any) -> None:
        connection, self._kind = connections[DEFAULT_DB_ALIAS], queryset._iterable_class
        if self._kind not in (ModelIterable, ValuesListIterable, FlatValuesListIterable):
            raise TypeError("A prepared query gives instances or a values_list.")
        compiler = queryset.query.get_compiler(connection=connection)
        sql, parameters = compiler.as_sql()
        if any(_TIME.match(str(one)) for one in parameters):
            raise TypeError("A time would stand still in a prepared query. Make it an argument.")
        # Constants are written out, so that one plan can suit every call.
        quote = connection.schema_editor().quote_value
        self._sql = sql.replace("%%", "%%%%") % tuple(
            "%s" if isinstance(one, _Blank) else quote(one).replace("%", "%%") for one in parameters
        )
        self._blanks = [one for one in parameters if isinstance(one, _Blank)]
        self._locks = queryset.query.select_for_update
        columns = [column for column, *_ in compiler.select]
        self._to_convert = [(at, columns[at]) for at in compiler.get_converters(columns)]
        if self._kind is ModelIterable:
            self._model, own = queryset.model, compiler.klass_info["select_fields"]
            self._own = slice(own[0], own[-1] + 1)
            self._names = [column.target.attname for column in columns[self._own]]
            self._related = get_related_populators(
                compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS
            )
            self._annotations = compiler.annotation_col_map

    def rows(self, values: Sequence[object]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        if self._locks and not connection.in_atomic_block:
            raise transaction.TransactionManagementError(
                "A row can be locked only in a transaction."
            )
        given = [
            blank.output_field.get_db_prep_value(values[blank.place], connection)
            for blank in self._blanks
        ]
        rows = list(map(list, _run(connection, self._sql, given).fetchall()))
        for at, column in self._to_convert if rows else ():
            converters = connection.ops.get_db_converters(column)
            for convert in converters + column.get_db_converters(connection):
                for row in rows:
                    row[at] = convert(row[at], column, connection)
        if self._kind is ModelIterable:
            return list(map(self._instance, rows))
        return [row[0] if self._kind is FlatValuesListIterable else tuple(row) for row in rows]

    def _instance(self, row: list[Any]) -> Any:
        instance = self._model.from_db(DEFAULT_DB_ALIAS, self._names, row[self._own])
        for related in self._related:
            related.populate(row, instance)
        for name, at in self._annotations.items():
            setattr(instance, name, row[at])
        return instance


def _run(connection: Any, sql: str, values: list[Any]) -> Any:
    """Gives the cursor, which is Django's, so errors and query counts are as for any query."""
    if connection.vendor != "postgresql":
        cursor = connection.cursor()
        cursor.execute(sql, values)
        return cursor
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    # Unlike Django's, these send the values apart. Each remembers how to read its columns.
    kept = connection.prepared_cursors
    if sql not in kept:
        kept[sql] = connection.Database.Cursor(connection.connection)
    cursor = connection._prepare_cursor(kept[sql])
    cursor.execute(sql, values)
    if connection.queries_logged:  # psycopg does not tell Django what a kept plan was for
        connection.queries_log[-1]["sql"] = connection.ops.compose_sql(sql, values)
    return cursor


def _is_fixed(value: object) -> bool:
    return value is None or isinstance(value, bool)


def _flat(values: tuple[object, ...]) -> Iterator[object]:
    for value in values:
        if isinstance(value, tuple):
            yield from _flat(value)
        else:
            yield value


def _blanked(value: Any, places: Iterator[int]) -> Any:
    if isinstance(value, tuple):
        return type(value)(*(_blanked(one, places) for one in value))
    place = next(places)
    if _is_fixed(value):
        return value
    (field,) = (field for kind, field in _FIELDS.items() if isinstance(value, kind))
    return _Blank(place, field)
