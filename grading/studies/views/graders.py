from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from grading.models import Study
from grading.studies.forms import InviteForm
from grading.studies.inviting import invite_grader, occupations_to_grade
from grading.studies.overview import enrollments_in, pairs_handed_back
from grading.studies.trial import draw_trial_token, trial_desk
from grading.workspace.sheet import Sheet


@administrators_only
def graders(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    occupations = occupations_to_grade(study)
    form = InviteForm(request.POST if request.method == "POST" else None, occupations=occupations)
    link = None
    if form.is_valid():
        with refusals.shown_in(form):
            link = invite_grader(study=study, actor=request.user, **form.cleaned_data)
            form = InviteForm(occupations=occupations)
    context = {
        "study": study,
        "form": form,
        "link": link,
        "enrollments": enrollments_in(study),
        "handed_back": pairs_handed_back(study),
    }
    return render(request, "studies/graders.html", context)


@administrators_only
@require_safe
def view_as_grader(request: SignedInRequest, study_id: int) -> HttpResponse:
    with refusals.shown_as_message(request):
        return redirect("trial", draw_trial_token(get_object_or_404(Study, pk=study_id)))
    return redirect("study", study_id)


@administrators_only
@require_safe
def trial(request: SignedInRequest, token: str) -> HttpResponse:
    desk = trial_desk(token)
    context = {"pair": desk.pair(), "sheet": Sheet(trial=True), "study_id": desk.study.pk}
    return render(request, "studies/trial.html", context)
