from functools import wraps

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.access import SignedInRequest, View, graders_only
from blindgrade.errors import Refusal
from grading.models import Assignment
from grading.workspace import drafts, leases
from grading.workspace.desk import Desk
from grading.workspace.home import home_of
from grading.workspace.sheet import Sheet
from grading.workspace.submitting import submit_judgment, why_stop
from grading.workspace.verdicts import verdict_for

OTHER_TEXT = (
    "Another tab or device had a different critique, which is shown below. "
    "Check your verdict and critique, and submit again."
)


def _hands_text_back(view: View) -> View:
    """A redirect to the sign-in page would drop the critique of a form sent without scripts."""

    @wraps(view)
    def guarded(request: SignedInRequest, token: str) -> HttpResponseBase:
        critique = request.POST.get("critique", "")
        if critique and not request.htmx and not request.user.is_authenticated:
            context = {"critique": critique, "pair_url": reverse("pair", args=[token])}
            return render(request, "workspace/signed_out.html", context, status=401)
        return view(request, token)

    return guarded


@graders_only
@require_safe
def home(request: SignedInRequest) -> HttpResponse:
    return render(request, "workspace/home.html", {"home": home_of(request.user)})


@graders_only
def next_pair(request: SignedInRequest) -> HttpResponse:
    # A GET comes from signing in again on the way here, and takes no seat.
    if request.method != "POST":
        return redirect("grade")
    # They may have pressed "Continue grading" on a page from before the withdrawal.
    was_withdrawn = leases.last_pair_was_withdrawn(request.user)
    assignment = leases.claim_next(person=request.user)
    if assignment is None:
        return redirect("grade")
    if was_withdrawn:
        messages.warning(request, "Your last pair was withdrawn. This is another one.")
    return redirect("pair", assignment.token)


@_hands_text_back
@graders_only
@require_http_methods(["GET", "HEAD", "POST"])
def pair(request: SignedInRequest, token: str) -> HttpResponse:
    assignment = leases.own_assignment(request.user, token)
    leases.resume_if_free(assignment=assignment, to_submit=request.method == "POST")
    if request.method != "POST":
        drafts.note_activity(assignment=assignment)
        return _pair_page(request, assignment)
    draft = _posted_draft(request)
    # Saved first and apart, so that a refusal cannot roll the text back.
    drafts.save_draft(assignment=assignment, draft=draft)
    try:
        if "other_text" in request.POST:
            raise Refusal(OTHER_TEXT)
        judgment = submit_judgment(assignment=assignment, draft=draft)
    except Refusal as refusal:
        return _pair_page(request, leases.own_assignment(request.user, token), error=str(refusal))
    recorded = (verdict_for(judgment.ranks, judgment.display_order), judgment.critique)
    if recorded != (draft.verdict, draft.critique.strip()):
        messages.warning(request, "You had already submitted this pair. Your first verdict stands.")
        return redirect("pair", token)
    messages.success(request, "Thank you. Your verdict is recorded.")
    return redirect("grade")


@_hands_text_back
@graders_only
@require_POST
def save_draft(request: SignedInRequest, token: str) -> HttpResponse:
    assignment = leases.own_assignment(request.user, token)
    if "set_aside" in request.POST:
        drafts.set_aside(assignment=assignment, critique=_posted_draft(request).critique)
        return HttpResponse(status=204)
    saved = drafts.save_draft(assignment=assignment, draft=_posted_draft(request))
    if not request.htmx:
        return redirect(reverse("pair", args=[token]) + "#verdict")
    return JsonResponse(
        {
            "revision": saved.draft_revision,
            "closed": why_stop(assignment),
            "displaced": saved.displaced_critiques != assignment.displaced_critiques,
        }
    )


@graders_only
@require_POST
def still_working(request: SignedInRequest, token: str) -> HttpResponse:
    assignment = leases.own_assignment(request.user, token)
    drafts.note_activity(assignment=assignment)
    return JsonResponse({"revision": assignment.draft_revision, "closed": why_stop(assignment)})


@graders_only
@require_POST
def hand_back(request: SignedInRequest, token: str) -> HttpResponse:
    assignment = leases.own_assignment(request.user, token)
    reason = request.POST.get("reason", "")
    try:
        leases.hand_back(assignment=assignment, person=request.user, reason=reason)
    except Refusal as refusal:
        return _pair_page(request, assignment, error=str(refusal))
    messages.success(request, "Thank you for saying so. The pair goes to someone else.")
    return redirect("grade")


def find_desk(request: SignedInRequest, token: str) -> Desk:
    return _desk(leases.own_assignment(request.user, token))


def _desk(assignment: Assignment) -> Desk:
    return Desk.of(assignment, url=reverse("pair", args=[assignment.token]))


def _posted_draft(request: SignedInRequest) -> drafts.Draft:
    fields = (request.POST.get(name, "") for name in ("verdict", "critique", "revision"))
    return drafts.Draft.from_form(*fields)


def _pair_page(request: SignedInRequest, assignment: Assignment, error: str = "") -> HttpResponse:
    context = {"pair": _desk(assignment).pair(), "sheet": Sheet.of(assignment, error=error)}
    return render(request, "workspace/pair.html", context)
