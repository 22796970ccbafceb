"""Refusing a request for its size, before a byte of its body is read."""

from collections.abc import Callable, Mapping
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from blindgrade.errors import Refusal
from blindgrade.limits import FORM_BYTES, LARGEST_ID, LONGEST_QUERY, SMALL_BODY_BYTES
from config.api.routing import is_for_the_api
from tasks.sources.uploads import check_limits


class RequestLimits(MiddlewareMixin):
    """It goes before the CSRF check, which would store anybody's upload in order to read it."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], _: object, route: Mapping[str, Any]
    ) -> HttpResponse | None:
        if is_for_the_api(request):
            return None  # its fields have limits, and its errors a shape, of their own
        if any(isinstance(one, int) and one > LARGEST_ID for one in route.values()):
            raise Http404  # SQLite would fail on looking for it
        if len(request.META.get("QUERY_STRING", "")) > LONGEST_QUERY:
            cause = f"An address can have at most {LONGEST_QUERY:,} characters after its “?”."
            return _refusal(request, f"{cause} Search for fewer words.", status=414)
        # Views that are exempt check the sender and the size themselves, before they read.
        if (size := _size_of(request)) > SMALL_BODY_BYTES and not hasattr(view, "csrf_exempt"):
            try:
                _check_large_body(request, size)
            except Refusal as refusal:
                return _refusal(request, str(refusal), status=413)
        return None


def _size_of(request: HttpRequest) -> int:
    try:
        return int(request.META.get("CONTENT_LENGTH") or 0)
    except ValueError:
        return 0  # as Django takes it


def _check_large_body(request: HttpRequest, size: int) -> None:
    if not request.user.is_authenticated:
        raise Refusal(
            f"You are signed out, so a form can have at most {SMALL_BODY_BYTES / 1024**2} MB. "
            "Sign in in another tab, and send it again."
        )
    if request.user.is_administrator and request.content_type == "multipart/form-data":
        check_limits(size=size)
    elif size > FORM_BYTES:
        raise Refusal(f"A form can have at most {FORM_BYTES // 1024**2} MB. Shorten your text.")


def _refusal(request: HttpRequest, cause: str, *, status: int) -> HttpResponse:
    if request.headers.get("HX-Request"):
        return JsonResponse({"error": cause}, status=status)
    context = {"cause": cause, "is_a_form": request.method == "POST"}
    return HttpResponse(render_to_string("too_large.html", context), status=status)
