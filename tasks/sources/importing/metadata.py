"""A table's unknown columns. They make no new version, so a changed note strands no work."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from blindgrade.tables.cells import as_json, storable
from blindgrade.tables.rows import is_filled
from blindgrade.tables.table import letters_of
from tasks.models.metadata import DeliverableMetadata, TaskMetadata
from tasks.sources.importing.bulk import insert
from tasks.sources.importing.columns import TASK_COLUMNS
from tasks.sources.importing.drafts import Metadata
from tasks.sources.importing.loading import in_batches

Holder = type[TaskMetadata] | type[DeliverableMetadata]
_OURS = {letters_of(column) for column in TASK_COLUMNS}


def metadata_key(heading: str) -> str:
    """An export has a column under each of our names, so metadata cannot have one of them."""
    key = " ".join(storable(heading).split())
    return f"{key} (metadata)" if letters_of(key) in _OURS else key


def metadata_value(cell: object) -> Any:
    """None for an empty cell. Words such as NA are kept, since we cannot know what they mean."""
    value = as_json(cell)
    return value if is_filled(value) else None


def spelled(value: Any) -> str:
    """A value as a CSV file would hold it, by which values from any two formats compare."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def updated(stored: Metadata, given: Metadata) -> dict[str, Any] | None:
    """None if nothing differs. An empty cell removes a value, and an absent column keeps it."""
    merged = {key: value for key, value in {**stored, **given}.items() if value is not None}
    same = merged.keys() == stored.keys() and all(
        spelled(value) == spelled(stored[key]) for key, value in merged.items()
    )
    return None if same else merged


def load_metadata(holder: Holder, ids: Sequence[int]) -> dict[int, dict[str, Any]]:
    return {
        pk: cells
        for batch in in_batches(ids)
        for pk, cells in holder.objects.filter(pk__in=batch).values_list("pk", "cells")
    }


def save_metadata(
    holder: Holder, cells: Mapping[int, Metadata], *, replacing: Sequence[int]
) -> None:
    for batch in in_batches(replacing):
        holder.objects.filter(pk__in=batch).delete()
    rows = ((pk, json.dumps(values)) for pk, values in cells.items() if values)
    insert(holder, [holder._meta.pk.name, "cells"], rows)


def task_metadata(task_ids: Sequence[int]) -> dict[int, dict[str, Any]]:
    """By `Task.pk`, for those that have any. For administrators only."""
    return load_metadata(TaskMetadata, task_ids)


def deliverable_metadata(deliverable_ids: Sequence[int]) -> dict[int, dict[str, Any]]:
    """By `Deliverable.pk`, for those that have any. It can say who made them."""
    return load_metadata(DeliverableMetadata, deliverable_ids)
