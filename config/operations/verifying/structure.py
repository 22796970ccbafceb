"""A SQLite file can be copied badly, or edited by a tool that leaves foreign keys unchecked."""

from collections.abc import Iterator

from django.db import connection


def structure_faults() -> Iterator[str]:
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        for (finding,) in cursor.execute("PRAGMA integrity_check").fetchall():
            if finding != "ok":
                words = " ".join(finding.split())
                yield f"The database file is damaged ({words}). Any page or result can be wrong."
        for table, row, parent, _ in cursor.execute("PRAGMA foreign_key_check").fetchall():
            yield (
                f"Row {row} of {table} refers to a row of {parent} that is gone. "
                "Pages and results can fail on it, or leave it out."
            )
