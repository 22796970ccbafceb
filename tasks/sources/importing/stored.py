"""What is already in the database, and how drafts differ from it."""

from dataclasses import dataclass

from django.db.models import QuerySet

from accounts.names import clean_name
from tasks.models import TaskSet, TaskVersion
from tasks.sources.importing.bundles import composed
from tasks.sources.importing.drafts import Blobs, DeliverableDraft
from tasks.sources.importing.saving import NewDeliverable
from tasks.sources.models import EXPERT, Origin, System


def find_task_set(name: str) -> TaskSet | None:
    """Find a set, whatever the case and spacing of its name."""
    alike = [found for found in TaskSet.listed().order_by("pk") if _key(found.name) == _key(name)]
    return alike[0] if alike else None


def stored_system_name(name: str) -> str:
    """The spelling under which a system is stored, or will be."""
    name = clean_name(name, of="system")
    known = [EXPERT, *System.objects.order_by("pk").values_list("name", flat=True)]
    return next((other for other in known if _key(other) == _key(name)), name)


def _key(name: str) -> str:
    # In Python, since SQLite ignores case only for ASCII.
    return composed(" ".join(name.split())).casefold()


def current_versions(task_set: TaskSet | None) -> dict[str, TaskVersion]:
    if task_set is None:
        return {}
    versions = task_set.current_versions().select_related("task").defer("prompt")
    return {version.task.external_id: version for version in versions}


def current_origins(task_set: TaskSet | None) -> QuerySet[Origin]:
    if task_set is None:
        return Origin.objects.none()
    return Origin.current().filter(version__in=task_set.current_versions().values("pk"))


@dataclass(frozen=True)
class DeliverableChanges:
    added: list[NewDeliverable]
    changed: list[NewDeliverable]
    unchanged: int

    @property
    def new(self) -> list[NewDeliverable]:
        return self.added + self.changed


def compare_deliverables(
    drafts: list[DeliverableDraft],
    *,
    origins: QuerySet[Origin],
    versions: dict[str, TaskVersion],
    blobs: Blobs,
) -> DeliverableChanges:
    """`origins` are one system's and sample's. A task that `versions` lacks will get a new one."""
    by_version = {origin.version_id: origin for origin in origins}
    added, changed = [], []
    for draft in drafts:
        fingerprint = draft.fingerprint(blobs)
        version = versions.get(draft.task_id)
        origin = by_version.get(version.pk) if version else None
        if origin is None:
            added.append(NewDeliverable(draft, fingerprint, revision=1))
        elif origin.fingerprint != fingerprint:
            changed.append(NewDeliverable(draft, fingerprint, revision=origin.revision + 1))
    return DeliverableChanges(added, changed, len(drafts) - len(added) - len(changed))
