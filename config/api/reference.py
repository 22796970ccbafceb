"""The OpenAPI schema, and the page that shows it."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.settings import patched_settings

from accounts.access import administrators_only
from config.api.endpoints import JSON, Call, Routes
from config.api.errors import error
from config.api.routing import URLCONF
from config.middleware import CONTENT_SECURITY_POLICY

route = Routes("Reference")

_SETTINGS = {
    "TITLE": "Blindgrade API",
    "VERSION": "1",
    "DESCRIPTION": "An administrator’s work, for scripts. Send `Authorization: Bearer TOKEN`. "
    "A field named for a thing, such as `system`, holds its id, and `task_id` is the id that a "
    "task has in its set.",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # each list of choices stays with its field
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SORT_OPERATIONS": False,
}


@cache
def openapi() -> dict[str, Any]:
    with patched_settings(_SETTINGS):
        return dict(SchemaGenerator(urlconf=URLCONF).get_schema(public=True))  # type: ignore[no-untyped-call]


@route("GET schema/", downloads={JSON: {"type": "object"}})
def get_schema(call: Call) -> JsonResponse:
    """This API in OpenAPI 3."""
    return JsonResponse(openapi())


@csrf_exempt
@administrators_only
def page(request: HttpRequest) -> HttpResponse:
    if request.method not in ("GET", "HEAD"):
        return error(405, "This page can only be read.", headers={"Allow": "GET, HEAD"})
    response = render(request, "api/reference.html", {"schema": openapi()})
    # Swagger UI's stylesheet carries its icons.
    response["Content-Security-Policy"] = f"{CONTENT_SECURITY_POLICY}; img-src 'self' data:"
    return response
