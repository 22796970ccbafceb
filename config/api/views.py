"""A DRF view for each route."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.http import HttpResponseBase
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from config.api.access import BearerToken, WithinScope
from config.api.endpoints import Endpoint
from config.api.errors import response_to
from config.api.operations import described


class AlwaysJson(DefaultContentNegotiation):
    """A route has one format, so `Accept: text/csv` must not make an error of a CSV file."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type


class View(APIView):
    authentication_classes = [BearerToken]
    permission_classes = [WithinScope]
    parser_classes = [JSONParser, MultiPartParser]
    renderer_classes = [JSONRenderer]
    content_negotiation_class = AlwaysJson
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]

    def handle_exception(self, exc: Exception) -> Any:
        if (response := response_to(exc)) is None:
            raise exc
        return response


def view_of(endpoints: Sequence[Endpoint]) -> Callable[..., HttpResponseBase]:
    methods = {endpoint.method.lower(): _method(endpoint) for endpoint in endpoints}
    view: type[View] = type("View", (View,), methods)
    return view.as_view()


def _method(endpoint: Endpoint) -> Callable[..., HttpResponseBase]:
    def method(view: View, request: Request, **arguments: Any) -> HttpResponseBase:
        return endpoint.answer(request, arguments)

    return described(endpoint)(method)
