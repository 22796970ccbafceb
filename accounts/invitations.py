"""Links that let people in."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from accounts import audit
from accounts.addresses import LOOPBACK_ADVICE, is_loopback, public_url
from accounts.models import Invitation, Person, Role
from accounts.people import has_administrator, person_for
from blindgrade.errors import Refusal

LIFETIME = timedelta(days=14)


@dataclass(frozen=True)
class SentLink:
    email: str
    url: str
    delivery: str
    """A sentence on whether an e-mail went out."""

    @property
    def warning(self) -> str:
        return LOOPBACK_ADVICE if is_loopback(self.url) else ""


def issue_link(*, purpose: Invitation.Purpose, person: Person | None = None) -> str:
    token = secrets.token_urlsafe(24)
    Invitation.objects.create(
        token_hash=_hash(token),
        purpose=purpose,
        person=person,
        expires_at=timezone.now() + LIFETIME,
    )
    return public_url() + reverse("invitation", args=[token])


def send_link(*, person: Person, actor: Person | None) -> SentLink:
    """A link to choose a password, which also serves to replace a forgotten one."""
    with transaction.atomic():
        url = issue_link(purpose=Invitation.Purpose.SET_PASSWORD, person=person)
        audit.record("person.invited", actor=actor, person=person.pk)
    return SentLink(person.email, url, _mail(person, url))


def invite_administrator(*, email: str, actor: Person | None) -> SentLink:
    return send_link(person=person_for(email=email, role=Role.ADMINISTRATOR), actor=actor)


def find_invitation(token: str) -> Invitation | None:
    return Invitation.objects.select_related("person").filter(token_hash=_hash(token)).first()


def why_unusable(invitation: Invitation) -> str:
    first = invitation.purpose == Invitation.Purpose.FIRST_ADMINISTRATOR
    if invitation.used_at or (first and has_administrator()):
        return "This link has been used. Sign in with your e-mail address and password."
    if invitation.expires_at < timezone.now():
        again = "Start Blindgrade again" if first else "Ask the person who invited you"
        return f"This link has expired. {again} for a new one."
    return ""


@transaction.atomic
def accept_invitation(*, invitation: Invitation, password: str, email: str = "") -> Person:
    """Set the password, and spend this link and the person's others."""
    siblings = Invitation.objects.filter(purpose=invitation.purpose, person=invitation.person)
    current = siblings.select_for_update().order_by("pk").in_bulk()[invitation.pk]
    if obstacle := why_unusable(current):
        raise Refusal(obstacle)
    person = invitation.person or person_for(email=email, role=Role.ADMINISTRATOR)
    person.set_password(password)
    person.save(update_fields=["password"])
    siblings.filter(used_at=None).update(used_at=timezone.now())
    audit.record("person.set-password", actor=person)
    return person


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _mail(person: Person, url: str) -> str:
    if not settings.EMAIL_HOST:
        return "No e-mail was sent, since SMTP_HOST is not set. Pass the link on yourself."
    context = {"url": url, "days": LIFETIME.days, "administers": person.is_administrator}
    body = render_to_string("accounts/invitation.txt", context)
    try:
        send_mail("Your invitation to Blindgrade", body, None, [person.email])
    except OSError as error:
        return f"The e-mail could not be sent ({error}). Pass the link on yourself."
    return f"The link was sent to {person.email}."
