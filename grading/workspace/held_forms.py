"""Grading forms sent while signed out. They wait in the session, which outlives signing in."""

from django.contrib.sessions.backends.base import SessionBase

from accounts.models import Person
from accounts.sessions import forget_in_sessions
from grading.models import Assignment, PracticeAttempt

MOST_FORMS = 5
_WORKSHEETS = (Assignment, PracticeAttempt)


def hold_form(session: SessionBase, token: str, fields: dict[str, str]) -> None:
    if any(
        kind.objects.filter(token=token, grader__person__erased_at=None).exists()
        for kind in _WORKSHEETS
    ):
        session[_key(token)] = [*session.get(_key(token), []), fields][-MOST_FORMS:]


def take_forms(session: SessionBase, token: str) -> list[dict[str, str]]:
    """The caller has checked that the token is the signed-in grader's own."""
    return list(session.pop(_key(token), []))


def forget_forms_of(person: Person) -> None:
    own = (kind.objects.filter(grader__person=person) for kind in _WORKSHEETS)
    forget_in_sessions({_key(one) for rows in own for one in rows.values_list("token", flat=True)})


def _key(token: str) -> str:
    return f"unsent {token}"
