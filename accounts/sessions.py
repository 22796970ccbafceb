from collections.abc import Iterable, Set

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.utils import timezone

from accounts.models import Person

WAITING = "waiting_for_code"
"""Holds the person who has yet to pass their second step."""
STRANGERS_SECONDS = 60 * 60


def is_a_strangers(keys: Iterable[str]) -> bool:
    """Whether a session holds only what anyone can put there: messages, and a sign-in begun."""
    return all(key.startswith(("_messages", "_state_")) for key in keys)


def clear_expired() -> None:
    Session.objects.filter(expire_date__lt=timezone.now()).delete()


def end_sessions(person: Person) -> None:
    """Deleted, since a session that is only refused would work again on reactivation."""
    clear_expired()
    own = [
        session.pk for session in Session.objects.iterator() if _owner(session) == str(person.pk)
    ]
    Session.objects.filter(pk__in=own).delete()


def forget_in_sessions(keys: Set[str]) -> None:
    """Only these values go, since people share computers."""
    for session in Session.objects.iterator():
        values = session.get_decoded()
        if keys & values.keys():
            kept = Session.objects.encode({key: values[key] for key in values.keys() - keys})
            Session.objects.filter(pk=session.pk).update(session_data=kept)


def _owner(session: Session) -> str:
    values = session.get_decoded()
    return str(values.get(SESSION_KEY) or values.get(WAITING, {}).get("person"))
