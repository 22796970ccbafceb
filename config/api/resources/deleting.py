from typing import Any

from config.api.endpoints import Call, Routes
from config.api.fields import Id, Name, Number, Shape, Text, Whole
from config.operations.deleting.deleting import delete, losses_of
from config.operations.deleting.losses import Losses, Subject
from grading.models import Study
from tasks.models import TaskSet

route = Routes("Deleting")


class Lost(Shape):
    tasks = Whole()
    deliverables = Whole()
    drafts = Whole(help_text="Authors' tasks, approved or not.")
    comparisons = Whole()
    judgments = Whole(help_text="People's.")
    automated_judgments = Whole()
    graders = Whole()
    grader_hours = Number()
    transcripts = Whole()
    known_cost = Number(source="spend.known_cost", help_text="Of model calls, in US dollars.")
    files = Whole(help_text="Those that nothing else uses.")
    file_bytes = Whole()


class DeletionPreview(Lost):
    obstacle = Name(help_text="Why it would be refused. A set that is in use is not counted.")


class Deletion(Lost):
    job = Id(allow_null=True, help_text="It removes the files.")


class NameToConfirm(Shape):
    name = Text(help_text="Its name, exactly.")


@route("GET studies/<int:study>/deletion/", gives=DeletionPreview, imported_too=True)
def preview_deleting_study(call: Call, study: Study) -> Losses:
    """What deleting the study would take."""
    return losses_of(study)


@route("POST studies/<int:study>/deletion/", takes=NameToConfirm, gives=Deletion, imported_too=True)
def delete_study(call: Call, study: Study) -> dict[str, Any]:
    """Delete a study with all of its judgments, for good.

    It is refused while graders have pairs in hand in an open study, or a model is at work on it.
    """
    return _delete(call, study)


@route("GET sets/<int:task_set>/deletion/", gives=DeletionPreview)
def preview_deleting_task_set(call: Call, task_set: TaskSet) -> Losses:
    """What deleting the set would take."""
    return losses_of(task_set)


@route("POST sets/<int:task_set>/deletion/", takes=NameToConfirm, gives=Deletion)
def delete_task_set(call: Call, task_set: TaskSet) -> dict[str, Any]:
    """Delete a set with all of its tasks and deliverables, for good.

    It is refused while a study uses it, or an import or a model is at work on it.
    """
    return _delete(call, task_set)


def _delete(call: Call, subject: Subject) -> dict[str, Any]:
    done = delete(subject=subject, typed_name=call.body["name"], actor=call.actor)
    return vars(done.losses) | {"job": done.job and done.job.pk}
