"""Import O*NET's files and BLS's national wages, as they are published."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted, some_of
from tasks.long_writes import import_transaction
from tasks.occupations.importing.files import Found, find_in
from tasks.occupations.importing.reading import read_records
from tasks.occupations.importing.saving import Change, note_files, save
from tasks.occupations.kinds import KINDS
from tasks.occupations.sources import lacking

__all__ = ["Report", "import_occupations"]


@dataclass
class Report:
    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    changed: bool = False


def import_occupations(
    *, paths: Iterable[Path], actor: Person | None, dry_run: bool = False
) -> Report:
    """Each path is a file, a folder or a zip. All are stored, or none is."""
    found, report = find_in(paths), Report()
    records = {kind: read_records(file, report.warnings) for kind, file in found.files.items()}
    if not records and not found.onet_release:
        raise Refusal(_nothing_known(found))
    with import_transaction():
        changes = {kind: save(kind, records[kind]) for kind in KINDS if kind in records}
        report.changed = note_files(found, changes)
        if report.changed:
            names = [file.name for file in found.files.values()]
            audit.record("occupations.imported", actor=actor, files=len(names), names=names)
        missing = [kind.file_name for kind in lacking()]
        transaction.set_rollback(dry_run)
    report.lines = [
        f"{found.files[kind].name}: {_told(change, kind.noun)}" for kind, change in changes.items()
    ]
    report.warnings += [
        f"{found.files[kind].name} lacks {change.dropped:,} rows of the file that it replaces, and "
        f"has only {change.rows:,}. If it was cut short or filtered, import the whole file again."
        for kind, change in changes.items()
        if change.dropped > change.rows / 4
    ]
    if found.skipped:
        report.lines.append(f"Skipped, as not needed: {some_of(found.skipped, most=60)}.")
    if missing:
        report.lines.append(f"Not imported yet: {some_of(missing, most=len(KINDS))}.")
    if dry_run:
        report.lines.append("This was a dry run, so nothing was stored.")
    return report


def _told(change: Change, noun: str) -> str:
    parts = {"new": change.new, "changed": change.changed, "no longer listed": change.dropped}
    told = ", ".join(f"{count:,} {what}" for what, count in parts.items() if count)
    rows = counted(change.rows, noun).replace("activitys", "activities")
    return f"{rows} ({told or 'no change'})."


def _nothing_known(found: Found) -> str:
    seen = f" Skipped: {some_of(found.skipped, most=8)}." if found.skipped else ""
    wanted = some_of([kind.file_name for kind in KINDS], most=len(KINDS))
    return (
        f"None of this is O*NET’s database or BLS’s national wages.{seen}\n"
        f"The files that are read are {wanted}. Their zips and folders are read too."
    )
