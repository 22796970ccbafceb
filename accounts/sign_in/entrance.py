"""Where every way in ends. Nothing else may call Django's `login`.

Someone who owes a code is not signed in at all: their session only remembers who is waiting.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth import login, logout
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.crypto import constant_time_compare
from django.utils.functional import SimpleLazyObject

from accounts.models import Person
from accounts.sessions import WAITING
from accounts.visitors import remember_browser

SECONDS_TO_WAIT = 15 * 60
_PASSED = "passed_totp"
_PROVEN = "may_set_up_totp"
Handler = Callable[[HttpRequest], HttpResponseBase]


@dataclass(frozen=True)
class Waiting:
    person: Person
    destination: str


def owes_a_code(person: Person) -> bool:
    return person.is_administrator and (person.has_totp or settings.SIGN_IN.requires_totp)


def enter(request: HttpRequest, person: Person, destination: str = "") -> HttpResponse:
    """Call once a password, a link or the provider has shown who this is."""
    destination = destination or "/"
    if not owes_a_code(person):
        request.session.pop(WAITING, None)
        login(request, person)
        if person.is_administrator:
            allow_set_up(request, person)
        return remember_browser(redirect(destination), person)
    if request.user.is_authenticated:
        logout(request)
    request.session.cycle_key()
    request.session[WAITING] = {
        "person": person.pk,
        "password": person.get_session_auth_hash(),
        "until": time.time() + SECONDS_TO_WAIT,
        "destination": destination,
    }
    return redirect("sign-in-code")


def waiting_in(request: HttpRequest) -> Waiting | None:
    held = request.session.get(WAITING)
    if not held or held["until"] < time.time():
        return None
    person = Person.objects.filter(pk=held["person"], is_active=True).first()
    if person and constant_time_compare(held["password"], person.get_session_auth_hash()):
        return Waiting(person, held["destination"])
    return None


def enter_with_code(request: HttpRequest, person: Person) -> None:
    """Call once their code has been checked. The pass holds for that app's secret only."""
    request.session.pop(WAITING, None)
    request.session.pop(_PROVEN, None)
    if request.user == person:
        request.session.cycle_key()
    else:
        login(request, person)
    request.session[_PASSED] = person.totp_secret


def allow_set_up(request: HttpRequest, person: Person) -> None:
    """Call when they have just shown who they are. A browser left open must not add an app."""
    request.session[_PROVEN] = (person.totp_secret, time.time() + SECONDS_TO_WAIT)


def may_set_up(request: HttpRequest, person: Person) -> bool:
    secret, until = request.session.get(_PROVEN, (None, 0))
    return bool(secret == person.totp_secret and time.time() < until)


def end_sessions_without_a_code(get_response: Handler) -> Handler:
    """For sessions from before a code was asked of their owner. It makes no query of its own."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        claimed = request.user

        def checked() -> Person | AnonymousUser:
            if isinstance(claimed, Person) and owes_a_code(claimed):
                if claimed.has_totp and request.session.get(_PASSED) == claimed.totp_secret:
                    return claimed
                request.session.flush()
                return AnonymousUser()
            return claimed

        request.user = SimpleLazyObject(checked)  # type: ignore[assignment]
        return get_response(request)

    return middleware
