"""The administrator's pages for a set's stages, rules and screening."""

from dataclasses import replace

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, administrators_only
from accounts.refusals import shown_as_message, shown_in
from blindgrade.tables.problems import counted
from tasks.models import TaskSet
from tasks.sources.reviewing import procedures, screening, stages
from tasks.sources.reviewing.cases import cases_in
from tasks.sources.reviewing.models import Stage
from tasks.sources.reviewing.views.comparing import number_in
from tasks.sources.reviewing.views.forms import RulesForm, ScreeningForm, StageForm


@administrators_only
def stages_page(request: SignedInRequest, set_id: int) -> HttpResponse:
    task_set = get_object_or_404(TaskSet.listed(), pk=set_id)
    procedure, sent = procedures.procedure_of(set_id), request.POST.get("form")
    status = screening.status_of(procedure)
    rules = RulesForm(request.POST if sent == "rules" else None, initial=vars(procedure))
    screen = ScreeningForm(request.POST if sent == "screening" else None, procedure=procedure)
    if rules.is_valid():
        procedures.set_rules(set_id=set_id, actor=request.user, **rules.cleaned_data)
        messages.success(request, "The rules are saved.")
        return redirect("review-stages", set_id)
    if screen.is_valid():
        with shown_in(screen):
            system = screen.cleaned_data.pop("system")
            caps = replace(status.caps, **screen.cleaned_data)
            screening.set_screening(set_id=set_id, system=system, caps=caps, actor=request.user)
            messages.success(request, f"Screening is {'on' if system else 'off'}.")
            return redirect("review-stages", set_id)
    cases = cases_in([set_id])
    context = {
        "task_set": task_set,
        "rows": [
            (stage, sum(case.stage == stage for case in cases))
            for stage in stages.stages_of(set_id)
        ],
        "rules": rules,
        "screen": screen,
        "status": status,
    }
    return render(request, "reviewing/stages.html", context)


@administrators_only
def stage_page(request: SignedInRequest, set_id: int, number: int | None = None) -> HttpResponse:
    task_set = get_object_or_404(TaskSet.listed(), pk=set_id)
    stage = Stage(task_set=task_set) if number is None else _stage(set_id, number)
    form = StageForm(request.POST if request.method == "POST" else None, stage=stage)
    if form.is_valid():
        with shown_in(form):
            if stage.number:
                stages.change_stage(stage=stage, actor=request.user, **form.cleaned_data)
            else:
                stages.add_stage(set_id=set_id, actor=request.user, **form.cleaned_data)
            messages.success(request, "The stage is saved.")
            return redirect("review-stages", set_id)
    approves = stages.waiting_only_for(stage) if stage.pk else 0
    context = {"task_set": task_set, "stage": stage, "form": form, "approves": approves}
    return render(request, "reviewing/stage.html", context)


@administrators_only
@require_POST
def move(request: SignedInRequest, set_id: int, number: int) -> HttpResponse:
    with shown_as_message(request):
        position = number_in(request.POST.get("position")) or 0
        stages.change_stage(stage=_stage(set_id, number), position=position, actor=request.user)
    return redirect("review-stages", set_id)


@administrators_only
@require_POST
def remove(request: SignedInRequest, set_id: int, number: int) -> HttpResponse:
    stage, expected = _stage(set_id, number), number_in(request.POST.get("approves")) or 0
    with shown_as_message(request):
        published = stages.remove_stage(stage=stage, expected=expected, actor=request.user)
        result = f" That approved {counted(published, 'task')}." if published else ""
        messages.success(request, f"The stage is removed.{result}")
    return redirect("review-stages", set_id)


def _stage(set_id: int, number: int) -> Stage:
    get_object_or_404(TaskSet.listed(), pk=set_id)
    if stage := stages.stage_numbered(set_id, number):
        return stage
    raise Http404
