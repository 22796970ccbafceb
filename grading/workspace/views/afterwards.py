"""What follows a verdict: correcting it, and the guess."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from accounts import refusals
from accounts.access import SignedInRequest, graders_only
from grading.workspace import corrections, leases
from grading.workspace.activity import note_activity
from grading.workspace.guesses import choice_in, record_guess
from grading.workspace.views.saving import posted_draft
from grading.workspace.views.unsent import keeps_unsent


@keeps_unsent
@graders_only
@require_POST
def start_correction(request: SignedInRequest, token: str) -> HttpResponse:
    assignment = leases.own_assignment(request.user, token)
    with refusals.shown_as_message(request):
        corrections.start_correction(assignment=assignment)
        messages.info(request, "Change what you need to, then submit the correction.")
    return redirect("pair", token)


@keeps_unsent
@graders_only
@require_POST
def abandon_correction(request: SignedInRequest, token: str) -> HttpResponse:
    assignment = leases.own_assignment(request.user, token)
    note_activity(assignment=assignment)
    with refusals.shown_as_message(request):
        corrections.abandon_correction(assignment=assignment, page=posted_draft(request))
    return redirect("pair", token)


@keeps_unsent
@graders_only
@require_POST
def guess(request: SignedInRequest, token: str) -> HttpResponse:
    assignment = leases.own_assignment(request.user, token)
    choice = request.POST.get("guess", "")
    note_activity(assignment=assignment)
    with refusals.shown_as_message(request):
        if choice_in(record_guess(assignment=assignment, choice=choice), assignment) == choice:
            messages.success(request, "Thank you. Your verdict and your guess are recorded.")
        else:
            messages.warning(request, "You had already guessed. Your first guess stands.")
        return redirect("grade")
    return redirect("pair", token)
