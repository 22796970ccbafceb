from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from accounts.access import SignedInRequest, graders_only
from grading.workspace import leases
from grading.workspace.home import home_of
from grading.workspace.nouns import said_of
from grading.workspace.practice.attempts import next_practice_url

_RECORDED = "recorded"


@graders_only
@require_safe
def home(request: SignedInRequest) -> HttpResponse:
    if was_recorded := request.COOKIES.get(_RECORDED):
        messages.success(request, "Thank you. Your verdict is recorded.")
    context = {"home": home_of(request.user, page=request.GET.get("page", ""))}
    response = render(request, "workspace/home.html", context)
    if was_recorded:
        response.delete_cookie(_RECORDED, samesite="Lax")
    return response


def home_with_thanks() -> HttpResponse:
    """By a cookie, since a message in the session would cost each verdict two more commits."""
    response = redirect("grade")
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(_RECORDED, "1", secure=secure, httponly=True, samesite="Lax")
    return response


@graders_only
def next_pair(request: SignedInRequest) -> HttpResponse:
    # A GET comes from signing in again on the way here, and takes no seat.
    if request.method != "POST":
        return redirect("grade")
    if practice := next_practice_url(person=request.user):
        return redirect(practice)
    # They may have pressed "Continue grading" on a page from before the withdrawal.
    was_withdrawn = leases.last_pair_was_withdrawn(request.user)
    assignment = leases.claim_next(person=request.user)
    if assignment is None:
        return redirect("grade")
    if was_withdrawn:
        notice = "Your last pair was withdrawn. This is another one."
        messages.warning(request, said_of(assignment, notice))
    return redirect("pair", assignment.token)
