"""What a proxy or an orchestrator asks. The answers tell a stranger nothing but yes or no."""

import logging
from collections.abc import Callable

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


def _answer(word: str, status: int = 200) -> HttpResponse:
    headers = {"Content-Type": "text/plain", "Cache-Control": "no-store"}
    return HttpResponse(f"{word}\n", headers=headers, status=status)


urlpatterns = [path("health/", health), path("ready/", ready)]
_VIEWS: dict[str, Handler] = {f"/{route.pattern}": route.callback for route in urlpatterns}


def answer_probes(get_response: Handler) -> Handler:
    """Ahead of the checks of host and scheme, since a probe calls a server by its own address."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        return _VIEWS.get(request.path_info, get_response)(request)

    return middleware
