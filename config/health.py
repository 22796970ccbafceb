"""What a proxy or an orchestrator asks. The answers tell a stranger nothing but yes or no."""

import logging
import secrets
from collections.abc import Callable

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import path
from django.views.decorators.http import require_safe

from accounts.models import Person

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponseBase]


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """Asks no service, since restarting this process would mend none of them."""
    return _answer("ok")


@require_safe
def ready(request: HttpRequest) -> HttpResponse:
    """Drafts and verdicts need only the database. To turn graders away because the broker or
    the bucket is down would keep them from saving."""
    try:
        Person.objects.exists()
    except Error as error:
        logger.warning("Not ready, since the database does not answer: %s", error)
        return _answer("unavailable", status=503)
    return _answer("ok")


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    """Its token opens nothing else, so a monitoring system holds no key to the data."""
    if not settings.BLINDGRADE_METRICS_TOKEN:
        return _answer("Set BLINDGRADE_METRICS_TOKEN to switch the metrics on.", status=404)
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    is_right = secrets.compare_digest(token.encode(), settings.BLINDGRADE_METRICS_TOKEN.encode())
    if scheme.lower() != "bearer" or not is_right:
        refusal = _answer("Send BLINDGRADE_METRICS_TOKEN as a bearer token.", status=401)
        refusal["WWW-Authenticate"] = "Bearer"
        return refusal
    from config.operations.jobs.metrics import exposition  # noqa: PLC0415 (seldom wanted)

    try:
        text = exposition()
    except Error as error:
        logger.warning("No metrics, since the database does not answer: %s", error)
        return _answer("unavailable", status=503)
    kind = "text/plain; version=0.0.4; charset=utf-8"
    return HttpResponse(text, headers={"Content-Type": kind, "Cache-Control": "no-store"})


def _answer(word: str, status: int = 200) -> HttpResponse:
    headers = {"Content-Type": "text/plain", "Cache-Control": "no-store"}
    return HttpResponse(f"{word}\n", headers=headers, status=status)


urlpatterns = [path("health/", health), path("ready/", ready), path("metrics/", metrics)]
_VIEWS: dict[str, Handler] = {f"/{route.pattern}": route.callback for route in urlpatterns}


def answer_probes(get_response: Handler) -> Handler:
    """Ahead of the checks of host and scheme, since a probe calls a server by its own address."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        return _VIEWS.get(request.path_info, get_response)(request)

    return middleware
