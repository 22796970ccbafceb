"""The rows that are to go. Their ids are in temporary tables, so no count of them fills memory."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import connection, models
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.expressions import RawSQL

from config.operations.deleting.relations import Model, Relation, Rule, relations

Row = TypeVar("Row", bound=models.Model)


class Selection:
    def __init__(self) -> None:
        self._tables: dict[Model, str] = {}
        self._unfollowed: dict[Model, None] = {}

    def rows(self, model: type[Row]) -> QuerySet[Row]:
        rows = model._base_manager
        return rows.filter(pk__in=self._ids(model)) if model in self._tables else rows.none()

    def add(self, rows: QuerySet[Any]) -> None:
        if rows.query.is_empty() or not rows.exists():
            return
        table = self._table_for(rows.model)
        select, values = rows.order_by().values("pk").query.sql_with_params()
        # Without a WHERE, SQLite would read the ON as a join's.
        insert = f"INSERT INTO {table} SELECT * FROM ({select}) chosen WHERE true"
        if _run(f"{insert} ON CONFLICT DO NOTHING", values):
            self._unfollowed[rows.model] = None
            if connection.vendor == "postgresql":
                _run(f"ANALYZE {table}")  # nothing else gathers figures on a temporary table

    def add_unheld(self, rows: QuerySet[Any]) -> None:
        self.add(self.unheld(rows))

    def unheld(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """Those of these shared rows that nothing will hold any longer."""
        for one in relations():
            if one.target is rows.model and one.rule is Rule.HOLDS:
                holders = one.model._base_manager.filter(**{one.field.name: OuterRef("pk")})
                rows = rows.filter(~Exists(self._staying(holders)))
        return rows

    def follow(self, *, sparing: Collection[Model] = ()) -> None:
        """Add all that goes with the rows so far. `sparing` stay even when nothing holds them."""
        while self._unfollowed:
            model = next(iter(self._unfollowed))
            del self._unfollowed[model]
            for one in relations():
                if one.target is model and one.rule is Rule.GOES_WITH:
                    self.add(self._pointing(one))
                if one.model is model and one.rule is Rule.HOLDS and one.target not in sparing:
                    held = self.rows(model).values(one.field.name)
                    self.add_unheld(one.target._base_manager.filter(pk__in=held))

    def spare(self, rows: QuerySet[Any]) -> None:
        """Take these out again. What was to go with them still goes."""
        select, values = rows.values("pk").query.sql_with_params()
        _run(f"DELETE FROM {self._table_for(rows.model)} WHERE id IN ({select})", values)

    def delete(self) -> None:
        """In any order, since foreign keys are checked as the transaction ends."""
        for one in relations():
            if one.rule is Rule.IS_CLEARED and one.target in self._tables:
                self._staying(self._pointing(one)).update(**{one.field.name: None})
        quote = connection.ops.quote_name
        for model, table in reversed(self._tables.items()):
            name, key = quote(model._meta.db_table), quote(str(model._meta.pk.column))
            _run(f"DELETE FROM {name} WHERE {key} IN (SELECT id FROM {table})")

    def close(self) -> None:
        for table in self._tables.values():
            _run(f"DROP TABLE {table}")

    def _pointing(self, relation: Relation) -> QuerySet[Any]:
        lookup = {f"{relation.field.name}__in": self._ids(relation.target)}
        return relation.model._base_manager.filter(**lookup)

    def _staying(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        if rows.model not in self._tables:
            return rows
        # Not NOT IN, which PostgreSQL answers row by row once the ids outgrow its memory.
        return rows.filter(_IsAbsentFrom("pk", table=self._tables[rows.model]))

    def _ids(self, model: Model) -> RawSQL:
        return RawSQL(f"SELECT id FROM {self._tables[model]}", ())

    def _table_for(self, model: Model) -> str:
        if model not in self._tables:
            key: Any = model._meta.pk
            table, kind = f"going_{len(self._tables)}", key.rel_db_type(connection)
            _run(f"CREATE TEMPORARY TABLE {table} (id {kind} PRIMARY KEY)")
            self._tables[model] = table
        return self._tables[model]


class _IsAbsentFrom(models.Func):
    template = "NOT EXISTS (SELECT 1 FROM %(table)s WHERE %(table)s.id = %(expressions)s)"
    output_field = models.BooleanField()


@contextmanager
def selecting() -> Iterator[Selection]:
    """Inside a transaction. After an error, its rollback drops the tables."""
    selection = Selection()
    yield selection
    selection.close()


def copy_into(model: Model, columns: Sequence[str], rows: QuerySet[Any]) -> None:
    """Insert what a `values_list` gives, without reading it. Rows that are there are skipped."""
    if not rows.query.is_empty():
        select, values = rows.order_by().query.sql_with_params()
        quote = connection.ops.quote_name
        into = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
        chosen = f"SELECT * FROM ({select}) chosen WHERE true"
        _run(f"INSERT INTO {into} {chosen} ON CONFLICT DO NOTHING", values)


def _run(sql: str, values: Sequence[Any] = ()) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return int(cursor.rowcount)
