from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from accounts.states import matches, state_counts
from grading.models import Assignment, Study
from grading.studies.inviting import occupations_to_grade
from grading.studies.roster.forms import InviteManyForm
from grading.studies.roster.inviting_many import WAITING, invite_many
from grading.studies.roster.members import members_of
from grading.studies.roster.views import shown_once
from grading.studies.trial import draw_trial_token, trial_desk
from grading.workspace.sheet import Sheet


@administrators_only
def graders(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    occupations = occupations_to_grade(study)
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    form = InviteManyForm(*posted, occupations=occupations)
    invited = None
    if form.is_valid():
        with refusals.shown_in(form):
            chosen = form.listed() | form.choice() | form.link_options()
            invited = invite_many(study=study, actor=request.user, **chosen)
            form = InviteManyForm(occupations=occupations)
    members = members_of(study)
    search, state = request.GET.get("q", ""), request.GET.get("state", "")
    found = [
        one
        for one in members
        if matches(search, one.account.person.name, one.pseudonym, one.occupations)
    ]
    counts = state_counts([one.account for one in found])
    context = {
        "study": study,
        "form": form,
        "notes": invited.notes if invited else [],
        "sent": shown_once(invited.links) if invited else None,
        "has_members": bool(members),
        "members": [one for one in found if state in ("", one.account.state)],
        "filters": {"q": search, "state": state, "all": len(found), "counts": counts},
        "waiting": sum(one.account.state in WAITING for one in members),
        "handed_back": Assignment.objects.filter(
            seat__study=study, state=Assignment.State.HANDED_BACK
        ).count(),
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
    context = {"pair": desk.pair(), "sheet": Sheet.for_trial(desk), "study_id": desk.study.pk}
    return render(request, "studies/trial.html", context)
