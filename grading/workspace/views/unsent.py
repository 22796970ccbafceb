"""A grading form that the server could not take as it came, from a browser with no scripts."""

from dataclasses import dataclass
from functools import wraps

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from accounts.access import SignedInRequest, View
from blindgrade.errors import Refusal
from grading.models import Assignment, PracticeAttempt, Worksheet
from grading.workspace import drafts


@dataclass(frozen=True)
class Unsent:
    """For templates."""

    pair_url: str
    critique: str
    notes: tuple[str, ...]
    fields: tuple[tuple[str, str], ...]
    """All that was posted, to send again."""


def unsent_in(request: HttpRequest) -> Unsent | None:
    """None unless the request is a grading form."""
    match = request.resolver_match
    is_for_a_pair = match and "token" in match.kwargs and request.path.startswith(reverse("grade"))
    if not match or not is_for_a_pair or "critique" not in request.POST:
        return None
    token = match.kwargs["token"]
    draft = drafts.Draft.from_post(_posted(request))
    return Unsent(
        pair_url=f"{request.path.rpartition(f'/{token}/')[0]}/{token}/",
        critique=draft.critique,
        notes=tuple(drafts.texts_in(draft.answers)),
        fields=tuple(_posted(request).items()),
    )


def keeps_unsent(view: View) -> View:
    """Goes outside the sign-in guard, whose redirect would drop the form."""

    @wraps(view)
    def guarded(request: SignedInRequest, token: str) -> HttpResponseBase:
        is_dropped = not request.user.is_authenticated and not request.htmx
        if not is_dropped or not (unsent := unsent_in(request)):
            return view(request, token)
        # The session outlives signing in, and only the pair's own page reads this.
        if any(kind.objects.filter(token=token).exists() for kind in (Assignment, PracticeAttempt)):
            request.session[_key(token)] = dict(unsent.fields)
        return render(request, "workspace/signed_out.html", {"unsent": unsent}, status=401)

    return guarded


def save_unsent(request: SignedInRequest, worksheet: Worksheet) -> bool:
    """Save what was sent while signed out, and say whether there was any."""
    fields = request.session.pop(_key(worksheet.token), None)
    if fields is None:
        return False
    try:
        drafts.save_draft(assignment=worksheet, draft=drafts.Draft.from_post(fields))
    except Refusal:
        return False
    worksheet.refresh_from_db()
    return True


def too_large(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    context = {"unsent": unsent_in(request), "cause": str(refusal)}
    return render(request, "workspace/not_saved.html", context, status=413)


def _posted(request: HttpRequest) -> dict[str, str]:
    names = (name for name in request.POST if name != "csrfmiddlewaretoken")
    return {name: request.POST.getlist(name)[-1] for name in names}


def _key(token: str) -> str:
    return f"unsent {token}"
