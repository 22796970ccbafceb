"""Insert many rows fast, since SQLite lets nobody else write meanwhile.

`bulk_create` takes several times as long, nearly all of it in building model instances and SQL.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection, models


def insert(model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Give keys as ids, and JSON as text. Fields that are not named get their defaults."""
    rows = iter(rows)
    if (first := next(rows, None)) is None:
        return
    meta = model._meta
    by_name = {field.name: field for field in meta.concrete_fields}
    others = [f for f in meta.concrete_fields if f.name not in names and not f.primary_key]
    defaults = tuple(field.get_db_prep_save(field.get_default(), connection) for field in others)
    fields = [*(by_name[name] for name in names), *others]
    quote = connection.ops.quote_name
    into = f"{quote(meta.db_table)} ({', '.join(quote(str(field.column)) for field in fields)})"
    whole_rows = ((*row, *defaults) for row in itertools.chain([first], rows))
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {into} FROM STDIN") as copy:
                for row in whole_rows:
                    copy.write_row(row)
        else:
            marks = ", ".join(["%s"] * len(fields))
            cursor.executemany(f"INSERT INTO {into} VALUES ({marks})", whole_rows)  # type: ignore[arg-type]


def reserve_ids(model: type[models.Model], count: int) -> Sequence[int]:
    """Ids for rows that this transaction inserts before it asks for more of the model's."""
    if not count:
        return []
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)",
                [table, count],
            )
            return [number for (number,) in cursor.fetchall()]
        # The transaction holds SQLite's only write lock, and an insert raises this counter.
        cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        last = cursor.fetchone()[0] or 0
        return range(last + 1, last + 1 + count)
