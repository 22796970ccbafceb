"""Who may open a page."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django_htmx.middleware import HtmxDetails

from accounts.models import EXPERTS, Person, Role

View = Callable[..., HttpResponseBase]


class SignedInRequest(HttpRequest):
    user: Person
    htmx: HtmxDetails


@dataclass(frozen=True)
class SignedIn:
    email: str
    is_administrator: bool
    section: str
    is_viewer: bool = False
    is_author: bool = False


@dataclass(frozen=True)
class WaysIn:
    """The options for signing in, without the client's secret."""

    provider: str
    passwords: bool
    requires_totp: bool


def ways_in() -> WaysIn:
    options = settings.SIGN_IN
    name = options.provider.name if options.provider else ""
    return WaysIn(name, options.passwords, options.requires_totp)


def ways_in_context(request: HttpRequest) -> dict[str, WaysIn]:
    return {"ways_in": ways_in()}


def signed_in(request: HttpRequest) -> dict[str, SignedIn | None]:
    """Templates get this in place of the person's row, through which they could reach others."""
    person = getattr(request, "user", None)
    if not isinstance(person, Person):
        return {"signed_in": None}
    section = request.path.split("/")[1]
    roles = {"is_viewer": person.role == Role.VIEWER, "is_author": person.role == Role.AUTHOR}
    return {"signed_in": SignedIn(person.email, person.is_administrator, section, **roles)}


def _only(*roles: Role) -> Callable[[View], View]:
    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not isinstance(request.user, Person):
                if request.headers.get("HX-Request"):
                    # A redirect would put the sign-in page inside the part being swapped.
                    return HttpResponse(status=401, headers={"HX-Refresh": "true"})
                return redirect_to_login(request.get_full_path())
            if request.user.role not in roles:
                raise PermissionDenied
            return view(request, *args, **kwargs)

        return guarded

    return guard


administrators_only = _only(Role.ADMINISTRATOR)
administrators_and_viewers = _only(Role.ADMINISTRATOR, Role.VIEWER)
graders_only = _only(*EXPERTS)
authors_only = _only(Role.AUTHOR)
administrators_and_authors = _only(Role.ADMINISTRATOR, Role.AUTHOR)
anyone_signed_in = _only(*Role)
