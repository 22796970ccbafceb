"""Inserting many rows without a model instance for each, which `bulk_create` spends its time on."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection
from django.db.models import Max, Model, QuerySet


def insert(
    model: type[Model], fields: Sequence[str], rows: Iterable[tuple[Any, ...]], **shared: Any
) -> None:
    """`rows` hold text, numbers and JSON as text. Other fields are `shared`, or their defaults."""
    example, meta = model(**shared), model._meta
    by_name = {field.name: field for field in meta.concrete_fields if not field.primary_key}
    varying = [by_name.pop(name) for name in fields]
    rest = tuple(
        field.get_db_prep_save(getattr(example, field.attname), connection)
        for field in by_name.values()
    )
    quote = connection.ops.quote_name
    columns = [quote(str(field.column)) for field in (*varying, *by_name.values())]
    target = f"{quote(meta.db_table)} ({', '.join(columns)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row + rest)
        else:
            marks = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", [r + rest for r in rows])


def insert_for_ids(
    among: QuerySet[Any], fields: Sequence[str], rows: Iterable[tuple[Any, ...]], **shared: Any
) -> list[int]:
    """The new rows' ids, in order. They must fall in `among`, which nobody else may add to."""
    last = among.model.objects.aggregate(last=Max("pk"))["last"] or 0
    insert(among.model, fields, rows, **shared)
    return list(among.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True))
