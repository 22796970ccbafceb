"""The record of what has gone out as public, and taking back an export that never did."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from tasks.models import ExportedTask, PublicExport, TaskSet


def record_export(*, name: str, tasks: int, identities: Iterable[str]) -> PublicExport:
    export = PublicExport.objects.create(name=name, tasks=tasks)
    rows = (ExportedTask(export=export, identity=one) for one in set(identities))
    ExportedTask.objects.bulk_create(rows, batch_size=500)
    return export


def exports_of(task_set: TaskSet) -> QuerySet[PublicExport]:
    """Those that hold any of its tasks, whichever set they were made from. The oldest first."""
    held = ExportedTask.objects.filter(identity__in=task_set.tasks.values("identity"))
    return PublicExport.objects.filter(pk__in=held.values("export")).order_by("pk")


@transaction.atomic
def take_back(*, task_set: TaskSet, export_id: int, actor: Person | None) -> PublicExport:
    """Say that an export was never published. Its tasks stay exported if another holds them."""
    export = exports_of(task_set).select_for_update().filter(pk=export_id).first()
    if export is None:
        raise Refusal(f"No export {export_id} holds a task of “{task_set}”.")
    PublicExport.objects.filter(pk=export_id).delete()
    audit.record(
        "export.taken-back",
        actor=actor,
        task_set=task_set.pk,
        name=export.name,
        exported_at=export.exported_at.isoformat(timespec="seconds"),
    )
    return export
