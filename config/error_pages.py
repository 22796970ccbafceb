"""What a request gets when it fails. None of these pages may need the database."""

import sys
from contextlib import suppress

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.log import log_response
from django.views import defaults

from blindgrade.errors import Refusal
from grading.workspace.views.unsent import Unsent, unsent_in
from tasks.outages import described, outage_behind
from tasks.sources.authoring.views.unsent import UnsentTask, hand_back
from tasks.sources.reviewing.views.unsent import unsent_form_in

RETRY_AFTER = {"Retry-After": "5"}


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A failed CSRF check. A grader's work in the refused form is handed back, not dropped."""
    if unsent := unsent_form_in(request):
        cause = "The form was out of date, as after signing in again."
        return hand_back(request, cause=cause, status=403, unsent=unsent)
    return render(request, "stale_form.html", {"unsent": unsent_in(request)}, status=403)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls it while it handles the error, be that a view's or a middleware's."""
    error = sys.exception()
    if not error or not (outage := outage_behind(error)):
        return defaults.server_error(request)
    if request.headers.get("HX-Request"):
        response: HttpResponse = JsonResponse({"error": outage.value})
    else:
        context = {"cause": outage.value, "is_a_form": request.method == "POST"}
        response = HttpResponse(render_to_string("503.html", context | _to_send_again(request)))
    response.status_code = 503
    response.headers["Retry-After"] = RETRY_AFTER["Retry-After"]
    log_outage(request, response, error)
    return response


def log_outage(request: HttpRequest, response: HttpResponse, error: BaseException) -> None:
    """One line, in place of the traceback that Django would log for each request."""
    log_response("%s: %s", request.path, described(error), response=response, request=request)


def _to_send_again(request: HttpRequest) -> dict[str, Unsent | UnsentTask | str | None]:
    # Set once the CSRF check has passed. A form forged elsewhere gets no button.
    if request.method == "POST" and getattr(request, "csrf_processing_done", False):
        with suppress(OSError, Refusal):
            work = {"unsent": unsent_in(request), "unsent_task": unsent_form_in(request)}
            return {**work, "csrf_token": get_token(request)}
    return {}
