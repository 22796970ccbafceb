"""Make a table say what its file does. Call everything here inside `import_transaction`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from tasks.occupations import kinds
from tasks.occupations.importing.files import File, Found, bls_release
from tasks.occupations.importing.reading import Records
from tasks.occupations.kinds import Kind
from tasks.occupations.models import (
    Activity,
    ImportedFile,
    OnetOccupation,
    OnetTask,
    TaskActivity,
    Wage,
)

_BATCH = 500
_LEVELS = {
    kinds.DETAILED: Activity.Level.DETAILED,
    kinds.INTERMEDIATE: Activity.Level.INTERMEDIATE,
    kinds.GENERALIZED: Activity.Level.GENERALIZED,
}


@dataclass(frozen=True)
class Change:
    rows: int
    new: int
    changed: int
    dropped: int


def save(kind: Kind, records: Records) -> Change:
    if kind == kinds.OCCUPATIONS:
        return _match(OnetOccupation.objects.all(), "code", records, is_current=True)
    if kind == kinds.TASKS:
        return _match(OnetTask.objects.all(), "number", _with_ids(records), is_current=True)
    if kind == kinds.WAGES:
        return _match(Wage.objects.all(), "soc_code", records, is_current=True)
    if kind == kinds.LINKS:
        return _match_links(records)
    level = _LEVELS[kind]
    return _match(Activity.objects.filter(level=level), "code", records, level=level)


def note_files(found: Found, changes: Mapping[Kind, Change]) -> bool:
    """Keep each file's name and release, for the credits. True if anything is new."""
    before = {one.kind: one for one in ImportedFile.objects.all()}
    is_new = False
    for kind, change in changes.items():
        file, earlier = found.files[kind], before.get(kind.name)
        release = _release_of(file, found)
        if earlier and earlier.sha256 == file.sha256 and release in ("", earlier.release):
            continue
        is_new = True
        values = {"name": file.name, "release": release, "sha256": file.sha256, "rows": change.rows}
        ImportedFile.objects.update_or_create(
            kind=kind.name, defaults={**values, "imported_at": timezone.now()}
        )
    if found.onet_release:  # the Read Me may come after the files that it describes
        unnamed = ImportedFile.objects.filter(release="").exclude(kind=kinds.WAGES.name)
        is_new |= bool(unnamed.update(release=found.onet_release))
    return is_new


def _release_of(file: File, found: Found) -> str:
    return bls_release(file) if file.kind == kinds.WAGES else found.onet_release


def _with_ids(tasks: Records) -> Records:
    """An occupation that is not there yet is added by its code, and gets its title later."""
    occupations = OnetOccupation.objects
    codes = {task["occupation"] for task in tasks.values()}
    absent = codes.difference(occupations.values_list("code", flat=True))
    occupations.bulk_create(OnetOccupation(code=code) for code in sorted(absent))
    ids = dict(occupations.values_list("code", "pk"))
    return {
        number: {
            "occupation_id": ids[task["occupation"]],
            "statement": task["statement"],
            "is_core": task["is_core"],
        }
        for number, task in tasks.items()
    }


def _match(rows: QuerySet[Any], key: str, records: Records, **shared: Any) -> Change:
    """Rows that the file lacks are deleted or, where others may point to them, marked."""
    model, fields = rows.model, [*next(iter(records.values())), *shared]
    stored = {row.pop(key): row for row in rows.values("pk", key, *fields)}
    new, changed, placeholders = [], [], 0
    for name, record in records.items():
        values, before = record | shared, stored.pop(name, None)
        if before is None:
            new.append(model(**{key: name}, **values))
        elif before != {"pk": before["pk"], **values}:
            changed.append(model(pk=before["pk"], **values))
            placeholders += before.get("title") == ""
    rows.bulk_create(new, batch_size=_BATCH)
    rows.bulk_update(changed, fields, batch_size=_BATCH // 5)
    dropped = [row["pk"] for row in stored.values() if row.get("is_current", True)]
    for some in _in_batches(rows, dropped):
        if "is_current" in shared:
            some.update(is_current=False)
        else:
            some.delete()
    return Change(len(records), len(new) + placeholders, len(changed) - placeholders, len(dropped))


def _match_links(records: Records) -> Change:
    links = TaskActivity.objects.all()
    rows = links.values_list("pk", "task_number", "activity_code")
    stored: dict[Any, int] = {(number, code): pk for pk, number, code in rows}
    new: list[Any] = [link for link in records if link not in stored]
    links.bulk_create(
        (TaskActivity(task_number=number, activity_code=code) for number, code in new),
        batch_size=_BATCH,
    )
    dropped = [pk for link, pk in stored.items() if link not in records]
    for some in _in_batches(links, dropped):
        some.delete()
    return Change(len(records), len(new), 0, len(dropped))


def _in_batches(rows: QuerySet[Any], ids: list[int]) -> Iterator[QuerySet[Any]]:
    return (rows.filter(pk__in=ids[at : at + _BATCH]) for at in range(0, len(ids), _BATCH))
