from dataclasses import dataclass

from tasks.models import TaskSet


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    """What an import did or, in a dry run, would do."""

    task_set: TaskSet | None
    """None only in a dry run for a new set."""
    system_name: str
    dry_run: bool
    tasks_added: int = 0
    tasks_changed: int = 0
    tasks_unchanged: int = 0
    deliverables_added: int = 0
    deliverables_changed: int = 0
    deliverables_unchanged: int = 0
    skipped_outside_set: int = 0
    skipped_not_run: int = 0
    lines: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def changes_anything(self) -> bool:
        return any(
            (
                self.tasks_added,
                self.tasks_changed,
                self.deliverables_added,
                self.deliverables_changed,
            )
        )


def done(verb: str, *, dry_run: bool) -> str:
    """Start a sentence with "Added", or in a dry run with "Would add"."""
    past = {"add": "Added", "change": "Changed", "replace": "Replaced", "skip": "Skipped"}
    return f"Would {verb}" if dry_run else past[verb]


def closing(*, changes_anything: bool, dry_run: bool) -> list[str]:
    if dry_run:
        return ["This was a dry run: nothing was stored."]
    return [] if changes_anything else ["Nothing changed."]


def is_or_are(number: int) -> str:
    return "is" if number == 1 else "are"
