from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, HttpResponseNotAllowed

from config.api.routing import is_for_the_api

Handler = Callable[[HttpRequest], HttpResponseBase]

# Previews place pages and cells with style attributes. Nothing else may be inline or remote.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src-attr 'unsafe-inline'; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
METHODS = ("GET", "HEAD", "POST")


def protective_headers(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        # A page from the browser's cache would show an old draft, and then save it.
        response.headers.setdefault("Cache-Control", "no-store")
        if seconds := settings.SECURE_HSTS_SECONDS:
            # Django would send it only on requests that it sees as secure, and the proxy ends TLS.
            response.headers["Strict-Transport-Security"] = f"max-age={seconds}"
        return response

    return middleware


def only_page_methods(get_response: Handler) -> Handler:
    """A view that asks "is this a POST?" would otherwise take a DELETE for a GET."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.method not in METHODS and not is_for_the_api(request):
            return HttpResponseNotAllowed(METHODS)
        return get_response(request)

    return middleware
