"""A review or a reply that the server could not take. It is handed back, only to be saved."""

from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse

from accounts.access import SignedInRequest, View
from tasks.sources.authoring.views.unsent import UnsentTask, hand_back, unsent_task_in
from tasks.sources.reviewing.unsent import is_text, tidied, values_in


def unsent_form_in(request: HttpRequest) -> UnsentTask | None:
    """The editor's, a reply or a review, if the request is one. It needs no database."""
    match, posted = request.resolver_match, request.POST.dict()
    if match and match.url_name == "hand-in" and (reply := tidied(posted.get("reply", ""))):
        url = reverse("hand-in", kwargs=match.kwargs)
        return UnsentTask(url, [("then", "stay")], [("reply", reply)], "your reply")
    if (
        match
        and match.url_name in ("review", "save-review", "hand-back-review")
        and "tab" in posted
    ):
        values = values_in(posted) | {name: posted.get(name, "") for name in ("tab", "saves")}
        return UnsentTask(
            url=reverse("save-review", kwargs=match.kwargs),
            fields=[("then", "stay"), *(one for one in values.items() if not is_text(one[0]))],
            texts=[one for one in values.items() if is_text(one[0])],
            work="your review",
        )
    return unsent_task_in(request)


def keeps_unsent(view: View) -> View:
    """Goes outside the guard, which would drop a form that came after the sign-in ended."""

    @wraps(view)
    def guarded(request: SignedInRequest, **ids: Any) -> HttpResponseBase:
        if not request.user.is_authenticated and (unsent := unsent_form_in(request)):
            return hand_back(request, cause="You were signed out.", status=401, unsent=unsent)
        return view(request, **ids)

    return guarded
