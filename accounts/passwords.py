"""What people do with their own passwords."""

import dataclasses
import logging
import threading
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.backends import AllowAllUsersModelBackend
from django.core.mail import EmailMessage
from django.db import transaction

from accounts import attempts, audit
from accounts.attempts import Visitor
from accounts.invitations import end_links, make_link, message_for
from accounts.mailing import send_each
from accounts.models import Attempt, Invitation, Person
from accounts.people import locked
from blindgrade.errors import Refusal

FORGOTTEN_LINK_LIFETIME = timedelta(hours=2)
MAIL_THREAD = "password-link"
logger = logging.getLogger(__name__)


def require_passwords() -> None:
    if not settings.SIGN_IN.passwords:
        raise Refusal("Passwords are turned off here.")


def person_with_password(*, visitor: Visitor, password: str) -> Person | None:
    """The account, active or not, if the password is its own. A wrong one counts to the limits."""
    require_passwords()
    attempt = attempts.count_attempt(kind=Attempt.Kind.PASSWORD, visitor=visitor)
    person = AllowAllUsersModelBackend().authenticate(None, visitor.email, password)
    if person:
        attempts.note_success(attempt)
    return person


def require_own_password(*, visitor: Visitor, password: str) -> Person:
    if person := person_with_password(visitor=visitor, password=password):
        return person
    raise Refusal("That is not your current password.")


def change_password(*, visitor: Visitor, current: str, password: str) -> Person:
    """Their links stop working, and so do their sessions, which are signed with the password."""
    checked = require_own_password(visitor=visitor, password=current)
    with transaction.atomic():
        person = locked(checked)
        if person.password != checked.password or not person.is_active:
            raise Refusal("Your account was changed a moment ago. Sign in again.")
        person.set_password(password)
        person.save(update_fields=["password"])
        end_links(person, why=Invitation.Revocation.PASSWORD_CHANGED)
        audit.record("person.changed-password", actor=person, person=person.pk)
    return person


def mail_password_link(*, visitor: Visitor) -> None:
    """Looks the same whether or not the address has an account. Older links go on working."""
    require_passwords()
    if not settings.EMAIL_HOST:
        raise Refusal("No e-mail can be sent from here. Ask the person who invited you for a link.")
    attempts.count_attempt(kind=Attempt.Kind.LINK, visitor=visitor)
    with transaction.atomic():
        found = Person.objects.filter(email__iexact=visitor.email, is_active=True)
        person = found.select_for_update(no_key=True).first()
        # Without a password there is none to forget, and a link would undo a revoked invitation.
        if person is None or not person.has_usable_password():
            return
        link = make_link(
            person=person,
            actor=None,
            lifetime=FORGOTTEN_LINK_LIFETIME,
            action="person.asked-for-password-link",
        )
    message = message_for(dataclasses.replace(link, is_reset=True))
    # Waiting for the mail server would show, by the delay, that the account exists.
    threading.Thread(target=_send, args=[message, person.pk], name=MAIL_THREAD).start()


def _send(message: EmailMessage, person_id: int) -> None:
    if failure := send_each([message])[0]:
        logger.warning("The password link for person %s was not sent: %s", person_id, failure)
