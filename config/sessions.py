"""Django's database sessions, read by a prepared query. Nothing is cached, so one that is deleted
ends at once, in every process."""

from datetime import datetime

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from tasks.prepared import only, prepared


class SessionStore(db.SessionStore):
    """The class's name is part of what signs a session, so it must stay Django's."""

    def _get_session_from_db(self) -> Session | None:
        session = only(_unexpired(self.session_key or "", timezone.now()))
        if session is None:
            self._session_key = None
        return session


@prepared
def _unexpired(key: str, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)
