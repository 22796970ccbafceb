"""A table's rows as lines of JSON that mean the same to SQLite and PostgreSQL."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import islice
from types import SimpleNamespace
from typing import Any

from django.db import connection, connections
from django.db.models import JSONField, TextField
from django.db.models.functions import Cast

from blindgrade.tables.cells import as_json, storable
from config.operations.backups.schema import Model

_ROWS_AT_ONCE = 200
_STRING_OR_LARGE_FLOAT = re.compile(r'"(?:[^"\\]|\\.)*+"|([\d.]++e\+\d+)')
_NUL_OR_SURROGATE = re.compile(r"\\u(0000|d[89a-f])", re.IGNORECASE)


def fields_of(model: Model) -> dict[str, Any]:
    """By the column's name."""
    return {f.column: f for f in model._meta.local_concrete_fields if not f.generated}


def lines_of(model: Model) -> Iterator[bytes]:
    fields = list(fields_of(model).values())
    # As text, JSON keeps its spelling, and its null differs from an empty column.
    wanted = [Cast(f.name, TextField()) if isinstance(f, JSONField) else f.attname for f in fields]
    rows = model._base_manager.order_by(model._meta.pk.attname).values_list(*wanted)
    for row in rows.iterator(chunk_size=_ROWS_AT_ONCE):
        cells = [
            value
            if value is None or isinstance(value, str | int | float)
            else field.value_to_string(SimpleNamespace(**{field.attname: value}))
            for field, value in zip(fields, row, strict=True)
        ]
        yield json.dumps(cells, separators=(",", ":")).encode() + b"\n"


def insert(model: Model, columns: list[str], lines: Iterable[bytes]) -> list[str]:
    """Past the ORM, so that no default, `auto_now` or signal changes a value.

    Gives the place of each value that PostgreSQL could not hold as it was.
    """
    fields, quote = fields_of(model), connection.ops.quote_name
    readers = [_reader_for(fields[column]) for column in columns]
    rows = (
        [
            read(cell) if isinstance(cell, str) else cell
            for read, cell in zip(readers, json.loads(line), strict=True)
        ]
        for line in lines
    )
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    mended = []
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            places = ", ".join(["%s"] * len(columns))
            # Given an iterator, Django would keep every row until the last is in.
            while batch := list(islice(rows, _ROWS_AT_ONCE)):
                cursor.executemany(f"INSERT INTO {target} VALUES ({places})", batch)
        else:
            menders = [
                _storable_json if isinstance(fields[one], JSONField) else storable
                for one in columns
            ]
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    for at, cell in enumerate(row):
                        if isinstance(cell, str) and (fit := menders[at](cell)) != cell:
                            row[at] = fit
                            mended.append(f"{columns[at]} of {model._meta.db_table} {row[0]}")
                    copy.write_row(row)
    return mended


def last_id_of(model: Model) -> int | None:
    if not model._meta.auto_field:
        return None
    table, column = model._meta.db_table, model._meta.auto_field.column
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            ask = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(ask, [table, column])
        return int(cursor.fetchone()[0] or 0)


def set_last_id(model: Model, last_id: int) -> None:
    table, column = model._meta.db_table, model._meta.auto_field.column
    newest = model._base_manager.order_by("-pk").values_list("pk", flat=True).first()
    last_id = max(last_id, newest or 0)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last_id])
        else:
            ask = "SELECT setval(pg_get_serial_sequence(%s, %s), %s, %s)"
            cursor.execute(ask, [table, column, max(last_id, 1), last_id > 0])


def _reader_for(field: Any) -> Callable[[str], Any]:
    database = connections["default"]
    if isinstance(field, JSONField):
        return str if database.vendor == "sqlite" else _for_jsonb
    return lambda text: field.get_db_prep_save(field.to_python(text), database)


def _storable_json(text: str) -> str:
    if not _NUL_OR_SURROGATE.search(text):
        return text
    fit = as_json(value := json.loads(text), text=storable)
    return text if fit == value else _for_jsonb(json.dumps(fit))


def _for_jsonb(text: str) -> str:
    """PostgreSQL would give 1e+16 back as an integer. With a decimal point it stays a float."""
    if "e+" not in text:
        return text
    return _STRING_OR_LARGE_FLOAT.sub(lambda m: f"{Decimal(m[1]):.1f}" if m[1] else m[0], text)
