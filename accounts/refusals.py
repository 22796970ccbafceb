"""Showing a refusal on a page."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse

from accounts.attempts import TooManyAttempts
from blindgrade.errors import Refusal


@contextmanager
def shown_in(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, str(refusal))


@contextmanager
def shown_as_message(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))


def too_many(response: HttpResponse, limit: TooManyAttempts) -> HttpResponse:
    response.status_code = 429
    response.headers["Retry-After"] = str(limit.seconds)
    return response


def require_valid(form: BaseForm) -> None:
    """For a form so small that its faults can be told in a message."""
    if not form.is_valid():
        faults = [f"{field.label}: {error}" for field in form for error in field.errors]
        raise Refusal("\n".join(faults))
