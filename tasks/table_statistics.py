"""PostgreSQL plans by its statistics, and gathers them by itself only a minute after a commit.

A query planned meanwhile for an empty table can take minutes on a full one.
"""

from django.db import connection

_GROWN = """
    SELECT relid::regclass::text FROM pg_stat_xact_user_tables JOIN pg_class ON oid = relid
    WHERE relpersistence = 'p' AND n_tup_ins > 500 + reltuples / 2
"""


def analyze_grown_tables() -> None:
    """Call it at the end of a transaction that may have added rows in bulk."""
    if connection.vendor != "postgresql" or connection.needs_rollback:  # as a dry run does
        return
    with connection.cursor() as cursor:
        cursor.execute(_GROWN)
        if tables := [name for (name,) in cursor.fetchall()]:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {', '.join(tables)}")
