"""The one shape of every error under /api/."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import Http404, HttpRequest, JsonResponse
from django.urls import is_valid_path
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions

from blindgrade.errors import Refusal
from config.error_pages import RETRY_AFTER, log_outage
from tasks.outages import outage_behind

CODES = {
    400: "invalid",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    411: "length_required",
    413: "too_large",
    415: "unsupported_media_type",
    416: "range_not_satisfiable",
    422: "refused",
    429: "throttled",
    500: "server_error",
    503: "busy",
}
_WHOLE_BODY = "non_field_errors"
_TOO_LARGE = (
    "The request is too large. JSON can have 2.5 MB, and a form 20,000 fields, 100 files and "
    "64 MB of text. Upload this much as one file, or a zip."
)


class LengthRequired(exceptions.APIException):
    status_code = 411
    default_detail = "Send the body with a Content-Length, not in chunks."


def error(
    status: int,
    message: str,
    *,
    fields: Mapping[str, list[str]] | None = None,
    headers: Mapping[str, str] | None = None,
) -> JsonResponse:
    content = {"error": {"code": CODES[status], "message": message, "fields": fields or {}}}
    return JsonResponse(content, status=status, headers=headers)


def response_to(problem: Exception) -> JsonResponse | None:
    """None for an outage or a fault of ours, which Django hands to `server_error`."""
    if outage_behind(problem):
        return None
    match problem:
        case Refusal():
            return error(422, str(problem))
        case exceptions.ValidationError():
            return _invalid(problem.detail)
        case exceptions.NotAuthenticated() | exceptions.AuthenticationFailed():
            return error(401, str(problem), headers={"WWW-Authenticate": "Bearer"})
        case exceptions.Throttled():
            return error(429, str(problem), headers={"Retry-After": str(vars(problem)["wait"])})
        case exceptions.APIException():
            return error(problem.status_code, str(problem))
        case Http404():
            return error(404, str(problem) or "There is nothing at this address.")
        case RequestDataTooBig() | TooManyFieldsSent() | TooManyFilesSent():
            return error(413, _TOO_LARGE)
    return None


def _invalid(detail: Any) -> JsonResponse:
    fields: dict[str, list[str]] = {}
    for name, fault in _faults(detail, ()):
        fields.setdefault(name, []).append(fault)
    said = [f"{name}: {fault}" if name else fault for name in fields for fault in fields[name]]
    fields.pop("", None)
    return error(400, " ".join(said), fields=fields)


def _faults(detail: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Each with its field's path, such as `options.loss_reasons.2`."""
    if isinstance(detail, str):
        yield ".".join(path), str(detail)
    elif isinstance(detail, Mapping):
        for name, inner in detail.items():
            yield from _faults(inner, path if name == _WHOLE_BODY else (*path, str(name)))
    else:
        for index, inner in enumerate(detail):
            yield from _faults(inner, path if isinstance(inner, str) else (*path, str(index)))


@csrf_exempt
def not_found(request: HttpRequest, exception: Exception | None = None) -> JsonResponse:
    """Also for a missing slash, since Django's redirect would turn a POST into a GET."""
    near = is_valid_path(f"{request.path_info}/")
    if near and near.func is not not_found:
        return error(404, f"This address needs a slash at its end: {request.path}/")
    return error(404, "There is no such route. /api/docs/ lists them.")


def bad_request(request: HttpRequest, exception: Exception) -> JsonResponse:
    return error(400, "The request cannot be read, or its host is not that of BLINDGRADE_URL.")


def forbidden(request: HttpRequest, exception: Exception) -> JsonResponse:
    return error(403, "The API is for administrators.")


def server_error(request: HttpRequest) -> JsonResponse:
    if (problem := sys.exception()) and (outage := outage_behind(problem)):
        response = error(503, f"{outage.value} Try again.", headers=RETRY_AFTER)
        log_outage(request, response, problem)
        return response
    return error(500, "Something went wrong on our side. The server’s log has the cause.")
