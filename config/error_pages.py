"""What a request gets when it fails. None of these pages may need the database."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, cast

from django.http import (
    FileResponse,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    JsonResponse,
    StreamingHttpResponse,
)
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.log import log_response
from django.views import defaults

from blindgrade.errors import Refusal
from grading.workspace.views.unsent import Unsent, unsent_in
from tasks.outages import described, outage_behind
from tasks.sources.authoring.views.unsent import UnsentTask, hand_back, unsent_task_in

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponseBase]

RETRY_AFTER = {"Retry-After": "5"}
# The open quotation mark makes a reader of CSV or JSON fail, where it might have counted too few.
CUT_SHORT = b'\r\n"INCOMPLETE: the server failed during this download. Download it again.\r\n'


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A failed CSRF check. A grader's work in the refused form is handed back, not dropped."""
    if unsent_task_in(request):
        return hand_back(
            request, cause="The form was out of date, as after signing in again.", status=403
        )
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
            work = {"unsent": unsent_in(request), "unsent_task": unsent_task_in(request)}
            return {**work, "csrf_token": get_token(request)}
    return {}


def marking_cut_downloads(get_response: Handler) -> Handler:
    """The web server ends a stream that failed as it ends one that is whole. A client can tell
    them apart only by a length given ahead, or by the mark that is added here."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if isinstance(response, StreamingHttpResponse) and not isinstance(response, FileResponse):
            mark = b"" if response.has_header("Content-Length") else CUT_SHORT
            chunks = cast(Any, response).streaming_content
            response.streaming_content = _marked_if_cut(chunks, mark, path=request.path)
        return response

    return middleware


def _marked_if_cut(chunks: Iterable[bytes], mark: bytes, *, path: str) -> Iterator[bytes]:
    try:
        yield from chunks
    except Exception as error:
        yield mark
        if not outage_behind(error):
            raise
        logger.error("%s was cut short: %s", path, described(error))
