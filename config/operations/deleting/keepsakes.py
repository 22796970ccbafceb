"""What outlives a deletion: what people have seen or written, and what the audit log needs."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, Value

from accounts.models import EXPERTS, AuditEvent, Role
from config.operations.deleting.selection import Selection, copy_into
from grading.models import Assignment, PastExposure, PracticeAttempt
from grading.studies.controls.conflicts import bind_for_good
from tasks.inference.models import Call
from tasks.inference.spend import spend_by
from tasks.models import Conflict, Task, TaskSet, TaskVersion
from tasks.models.task_sets import PLACEHOLDER_MARK
from tasks.sources.importing.drafts import identity_of
from tasks.sources.models import Origin


def keep_exposures(selection: Selection) -> None:
    for shown in (
        selection.rows(Assignment).values_list("grader", "task_identity"),
        selection.rows(PracticeAttempt).values_list("grader", "pair__version__task__identity"),
    ):
        copy_into(PastExposure, ["grader_id", "identity"], shown)


def keep_conflicts(selection: Selection) -> None:
    # They never grade, and an export gives them a conflict with every task.
    Conflict.objects.filter(task__in=selection.rows(Task), person__role=Role.ADMINISTRATOR).delete()
    bind_for_good()
    # An author has a conflict only once a study of the set has opened.
    authored = selection.rows(Origin).filter(author__role__in=EXPERTS)
    copy_into(Conflict, ["person_id", "task_id"], authored.values_list("author", "version__task"))


def keep_later_wordings(selection: Selection, *, set_id: int) -> None:
    """An identity comes from a task's first prompt, and an export holds its last. Imported again,
    a task that was edited has another identity, so that one gets the same history."""
    experts = Conflict.objects.filter(person__role__in=EXPERTS)
    versions = selection.rows(TaskVersion).filter(
        Exists(experts.filter(task__identity=OuterRef("task__identity")))
        | Q(task__identity__in=PastExposure.objects.values("identity"))
    )
    fields = ("task__external_id", "task__identity", "number", "prompt")
    for task_id, first, number, prompt in versions.values_list(*fields).iterator(chunk_size=200):
        if (later := identity_of(task_id, prompt)) == first:
            continue
        known = PastExposure.objects.filter(identity=later).values("grader")
        seen = PastExposure.objects.filter(identity=first).exclude(grader__in=known)
        copy_into(PastExposure, ["grader_id", "identity"], seen.values_list("grader", Value(later)))
        if people := set(experts.filter(task__identity=first).values_list("person")):
            shelf, _ = TaskSet.objects.get_or_create(name=f"{_shelf(set_id)}, version {number}")
            task = Task.objects.create(task_set=shelf, external_id=task_id, identity=later)
            Conflict.objects.bulk_create(Conflict(person_id=pk, task=task) for (pk,) in people)


def _shelf(set_id: int) -> str:
    return f"{PLACEHOLDER_MARK}deleted set {set_id}"


def keep_tasks_in_conflict(selection: Selection, *, set_id: int) -> None:
    """Conflicts are matched by a task's identity, so its bare row moves to a set of its own."""
    named = Exists(Conflict.objects.filter(task=OuterRef("pk")))
    if (tasks := selection.rows(Task).filter(named)).exists():
        shelf = TaskSet.objects.create(name=_shelf(set_id))
        tasks.update(task_set=shelf)
        selection.spare(shelf.tasks.all())


def for_the_audit_log(selection: Selection) -> dict[str, Any]:
    """Money spent, and what earlier events name only by an id that is about to mean nothing."""
    spends = spend_by("conversation__configuration__model", selection.rows(Call))
    named = AuditEvent.objects.filter(details__has_key="task").values_list("details__task")
    task_ids = {pk for (pk,) in named.iterator() if isinstance(pk, int)}
    tasks = selection.rows(Task).values_list("pk", "external_id")
    handed_back = selection.rows(Assignment).filter(state=Assignment.State.HANDED_BACK)
    return {
        "spent": {
            model: {"known_dollars": float(one.known_cost), "tokens": one.tokens}
            | ({"calls_of_unknown_cost": one.unpriced + one.lost} if one.is_partial else {})
            for model, one in spends.items()
        },
        "former": {
            "tasks": {pk: name for pk, name in tasks.iterator() if pk in task_ids},
            "assignments": list(handed_back.values_list("pk", flat=True)),
        },
    }
