"""A grading form that the server could not take as it came, from a browser with no scripts."""

from dataclasses import dataclass
from functools import wraps

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from accounts.access import SignedInRequest, View
from blindgrade.errors import Refusal
from grading.models import Worksheet
from grading.workspace import drafts
from grading.workspace.held_forms import hold_form, take_forms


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
    if not match or not is_for_a_pair or not {"critique", "verdict"} & request.POST.keys():
        return None
    draft = drafts.Draft.from_post(_posted(request))
    return Unsent(
        pair_url=_pair_url(request, match.kwargs["token"]),
        critique=draft.critique,
        notes=tuple(drafts.texts_in(draft.answers)),
        fields=tuple(_posted(request).items()),
    )


def keeps_unsent(view: View) -> View:
    """Goes outside the sign-in guard, which would drop the form and lead back to a dead end."""

    @wraps(view)
    def guarded(request: SignedInRequest, token: str) -> HttpResponseBase:
        if request.user.is_authenticated or request.htmx or not request.POST:
            return view(request, token)
        if not (unsent := unsent_in(request)):
            return redirect_to_login(_pair_url(request, token))
        hold_form(request.session, token, dict(unsent.fields))
        return render(request, "workspace/signed_out.html", {"unsent": unsent}, status=401)

    return guarded


def save_unsent(request: SignedInRequest, worksheet: Worksheet) -> None:
    """Save what was sent while signed out, if anything was."""
    forms = take_forms(request.session, worksheet.token)
    if not forms:
        return
    try:
        for fields in forms:
            drafts.save_draft(assignment=worksheet, draft=drafts.Draft.from_post(fields))
        messages.info(request, "What you sent while signed out is saved, but not submitted.")
    except Refusal as refusal:
        messages.error(request, f"What you sent while signed out was not saved. {refusal}")
    worksheet.refresh_from_db()


def too_large(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    context = {"unsent": unsent_in(request), "cause": str(refusal)}
    return render(request, "workspace/not_saved.html", context, status=413)


def _posted(request: HttpRequest) -> dict[str, str]:
    names = (name for name in request.POST if name != "csrfmiddlewaretoken")
    return {name: request.POST.getlist(name)[-1] for name in names}


def _pair_url(request: HttpRequest, token: str) -> str:
    return f"{request.path.rpartition(f'/{token}/')[0]}/{token}/"
