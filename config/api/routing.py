"""The API has a URL configuration of its own, so that no command or worker pays to import it."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.urls import set_urlconf

Handler = Callable[[HttpRequest], HttpResponseBase]

URLCONF = "config.api.urls"
ROOT = "api/v1/"


def is_for_the_api(request: HttpRequest) -> bool:
    return f"{request.path_info}/".startswith("/api/")


def api_routes(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if is_for_the_api(request):
            request.urlconf = URLCONF  # type: ignore[attr-defined]
            set_urlconf(URLCONF)  # already now, so that an error in a middleware is JSON too
        return get_response(request)

    return middleware
