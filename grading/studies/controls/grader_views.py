"""The page of controls for one grader in one study."""

from collections.abc import Callable
from typing import NamedTuple

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.db.models.functions import Left
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from accounts.access import SignedInRequest, administrators_only
from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import Enrollment, Study
from grading.studies.controls import conflicts, excluding, graders, quotas, wording
from grading.studies.controls.access import name_of, person_of
from grading.studies.controls.progress import NO_OCCUPATION
from tasks.models import TaskVersion


@administrators_only
@require_http_methods(["GET", "HEAD", "POST"])
def grader_controls(request: SignedInRequest, study_id: int, grader_id: int) -> HttpResponse:
    enrollment = get_object_or_404(Enrollment, study__pk=study_id, grader__pk=grader_id)
    error = ""
    if request.method == "POST":
        try:
            action = _ACTIONS.get(request.POST.get("action", ""), _unknown)
            messages.success(request, action(request, enrollment))
            return redirect("grader-controls", study_id, grader_id)
        except Refusal as refusal:
            error = str(refusal)
    study, person = enrollment.study, enrollment.grader.person
    context = {
        "study": study,
        "enrollment": enrollment,
        "grader": graders.grader_rows(study, [enrollment], in_hand=[])[0],
        "conflicts": _conflicts_with_tasks(study, person) if person else [],
        "tasks": _tasks_to_choose_from(enrollment) if person else [],
        "error": error,
        "reason": request.POST.get("reason", "").replace("\x00", ""),
    }
    return render(request, "studies/grader_controls.html", context)


def _set_quota(request: SignedInRequest, enrollment: Enrollment) -> str:
    quota = quotas.read_quota(request.POST.get("quota", ""))
    quotas.set_grader_quota(enrollment=enrollment, quota=quota, actor=request.user)
    return wording.grader_quota_set(name_of(enrollment), quota)


def _exclude(request: SignedInRequest, enrollment: Enrollment) -> str:
    reason = request.POST.get("reason", "")
    count = excluding.exclude_grader(enrollment=enrollment, reason=reason, actor=request.user)
    return wording.excluded(name_of(enrollment), count)


def _include(request: SignedInRequest, enrollment: Enrollment) -> str:
    count = excluding.include_grader(enrollment=enrollment, actor=request.user)
    return wording.included(name_of(enrollment), count)


def _declare(request: SignedInRequest, enrollment: Enrollment) -> str:
    task = conflicts.task_named(enrollment.study, request.POST.get("task", ""))
    count = conflicts.declare_conflict(
        study=enrollment.study, person=person_of(enrollment), task=task, actor=request.user
    )
    return wording.conflict_declared(name_of(enrollment), task.external_id, count)


def _lift(request: SignedInRequest, enrollment: Enrollment) -> str:
    task = conflicts.task_named(enrollment.study, request.POST.get("task", ""))
    conflicts.lift_conflict(
        study=enrollment.study, person=person_of(enrollment), task=task, actor=request.user
    )
    return wording.LIFTED


def _unknown(request: SignedInRequest, enrollment: Enrollment) -> str:
    raise Refusal("The form did not say what to do. Use one of the buttons on this page.")


_ACTIONS: dict[str, Callable[[SignedInRequest, Enrollment], str]] = {
    "quota": _set_quota,
    "exclude": _exclude,
    "include": _include,
    "declare": _declare,
    "lift": _lift,
}


class _TaskRow(NamedTuple):
    occupation: str
    id: str
    opening: str


def _conflicts_with_tasks(
    study: Study, person: Person
) -> list[tuple[conflicts.ConflictRow, _TaskRow]]:
    rows = {row.task_id: row for row in conflicts.conflicts_in(study, person)}
    versions = TaskVersion.objects.filter(
        task__task_set=study.task_set_id, task__external_id__in=rows
    )
    return [(rows[task.id], task) for task in _described(versions)]


def _tasks_to_choose_from(enrollment: Enrollment) -> list[_TaskRow]:
    """Those in the grader's field."""
    versions = TaskVersion.objects.filter(task__task_set=enrollment.study.task_set_id)
    if not enrollment.any_occupation:
        versions = versions.filter(
            Q(occupation__in=enrollment.occupations.all()) | Q(occupation=None)
        )
    return _described(versions)


def _described(versions: QuerySet[TaskVersion]) -> list[_TaskRow]:
    rows = versions.order_by("number").values_list(
        "occupation__title", "task__external_id", Left("prompt", 200)
    )
    latest = {task: _TaskRow(title or NO_OCCUPATION, task, prompt) for title, task, prompt in rows}
    return sorted(latest.values())
