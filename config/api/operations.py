"""What drf-spectacular is told of each endpoint."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerExtension
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.serializers import DictField

from config.api.access import BearerToken
from config.api.endpoints import JSON, Endpoint, Function
from config.api.errors import CODES
from config.api.fields import LARGEST_ID, Choice, List, Shape, Text

_ERRORS = {
    400: "A parameter or field is unknown, missing or of the wrong type.",
    401: "There is no token that works.",
    404: "An id in the path stands for nothing.",
    422: "The request is well formed, but cannot be done. The message says why.",
    429: "The token has made too many requests. Wait for `Retry-After` seconds.",
    503: "A service is busy or away, or a disk is full. Wait for `Retry-After` seconds.",
}
_ERRORS_OF_WRITES = {
    403: "The token is read-only.",
    411: "The body has no `Content-Length`.",
    413: "The body is too large.",
    415: "The body has another media type.",
}


class ErrorDetail(Shape):
    code = Choice(list(CODES.values()))
    message = Text(help_text="For people. Its wording can change.")
    fields = DictField(child=List(child=Text()), help_text="The faults of each field, for a 400.")  # type: ignore[assignment]


class Error(Shape):
    error = ErrorDetail()


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class ClosedRequests(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    """A request can have no other fields. An answer can gain some."""

    target_class = Shape
    match_subclasses = True

    def map_serializer(self, auto_schema: Any, direction: str) -> dict[str, Any]:
        schema = auto_schema._map_serializer(self.target, direction, bypass_extensions=True)
        schema["description"] = inspect.cleandoc(type(self.target).__doc__ or "")
        for field in schema.get("properties", {}).values():
            number = field.get("items", field)
            if "maximum" in number and "default" not in number:
                number["example"] = number["minimum"]  # Swagger UI would show the maximum
        return dict(schema, additionalProperties=False) if direction == "request" else dict(schema)


def described(endpoint: Endpoint) -> Callable[[Function], Function]:
    summary, _, description = (inspect.getdoc(endpoint.function) or "").partition("\n\n")
    errors = _ERRORS if endpoint.method == "GET" else _ERRORS | _ERRORS_OF_WRITES
    if endpoint.ranges:
        errors = errors | {416: "The `Range` lies outside the file."}
    failures = {(status, JSON): OpenApiResponse(Error, errors[status]) for status in sorted(errors)}
    return extend_schema(
        operation_id=endpoint.function.__name__,
        summary=summary.removesuffix("."),
        description=description,
        tags=[endpoint.tag],
        parameters=[
            *_in_path(endpoint),
            *([endpoint.query] if endpoint.query().fields else []),
            *_headers(endpoint),
        ],
        request=endpoint.bodies or None,
        responses=_successes(endpoint) | failures,
    )


def _successes(endpoint: Endpoint) -> dict[Any, Any]:
    if endpoint.gives:
        return {endpoint.status: OpenApiResponse(endpoint.gives, "Done.")}
    statuses = {200: "The file."} | ({206: "The `Range` asked for."} if endpoint.ranges else {})
    files = {
        (status, media_type): OpenApiResponse(schema, about)
        for status, about in statuses.items()
        for media_type, schema in endpoint.downloads.items()
    }
    return files or {204: OpenApiResponse(None, "Done.")}


def _headers(endpoint: Endpoint) -> list[OpenApiParameter]:
    return [
        OpenApiParameter(name, str, OpenApiParameter.HEADER, description=about, response=[200])
        for name, about in endpoint.headers.items()
    ]


def _in_path(endpoint: Endpoint) -> list[OpenApiParameter]:
    def schema(name: str) -> dict[str, Any]:
        if name in endpoint.choices:
            return {"type": "string", "enum": list(endpoint.choices[name])}
        return {"type": "integer", "minimum": 0, "maximum": LARGEST_ID}

    names = re.findall(r"<\w+:(\w+)>", endpoint.route)
    return [OpenApiParameter(name, schema(name), OpenApiParameter.PATH) for name in names]
