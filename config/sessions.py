"""Django's database sessions and their people, read by prepared queries.

Nothing is cached, so signing out and deactivation take effect at once, in every process.
"""

from datetime import datetime

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.auth.models import AnonymousUser
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.functional import SimpleLazyObject

from accounts.models import Person
from accounts.sessions import STRANGERS_SECONDS, clear_expired, is_a_strangers
from tasks.prepared import only, prepared


class SessionStore(db.SessionStore):
    """The class's name is part of what signs a session, so it must stay Django's."""

    def create(self) -> None:
        clear_expired()
        super().create()

    def get_session_cookie_age(self) -> int:
        return STRANGERS_SECONDS if is_a_strangers(self.keys()) else settings.SESSION_COOKIE_AGE

    def _get_session_from_db(self) -> Session | None:
        session = only(_unexpired(self.session_key or "", timezone.now()))
        if session is None:
            self._session_key = None
        return session


class QuickAuthentication(AuthenticationMiddleware):
    """Lets in a session that is plainly good, and leaves every other to Django."""

    def process_request(self, request: HttpRequest) -> None:
        super().process_request(request)
        request.user = SimpleLazyObject(lambda: _person_of(request))  # type: ignore[assignment]


def _person_of(request: HttpRequest) -> Person | AnonymousUser:
    session = request.session
    if session.get(auth.BACKEND_SESSION_KEY) in settings.AUTHENTICATION_BACKENDS:
        person = only(_active(int(session.get(auth.SESSION_KEY, 0))))
        proof = session.get(auth.HASH_SESSION_KEY, "")
        if person and constant_time_compare(proof, person.get_session_auth_hash()):
            return person
    return auth.get_user(request)


@prepared
def _active(pk: int) -> QuerySet[Person]:
    return Person.objects.filter(pk=pk, is_active=True)


@prepared
def _unexpired(key: str, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)
