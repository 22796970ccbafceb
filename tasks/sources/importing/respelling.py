"""Ids that are probably a stored task's, spelled otherwise."""

from collections.abc import Collection, Iterable

from blindgrade.tables.problems import quoted


def respelled_ids(outside_set: Collection[str], known: Iterable[str]) -> list[str]:
    """Spreadsheets turn 007 into 7, and pandas turns 7 into 7.0."""

    def loosely(task_id: str) -> str:
        return task_id.casefold().removesuffix(".0").lstrip("0")

    if not outside_set:
        return []
    meant = {loosely(task_id): task_id for task_id in known}
    return [
        f"The set has no task {quoted(task_id)}, but it has {quoted(meant[loosely(task_id)])}. "
        "Ids must match exactly."
        for task_id in outside_set
        if loosely(task_id) in meant
    ][:3]
