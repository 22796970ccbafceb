"""Links that let people in."""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from accounts import attempts, audit
from accounts.access import ways_in
from accounts.addresses import LOOPBACK_ADVICE, is_loopback, public_url
from accounts.mailing import send_each
from accounts.models import Invitation, Person, Role
from accounts.people import (
    all_locked,
    forget_identity,
    has_administrator,
    locked,
    person_for,
    require_active,
)
from blindgrade.errors import Refusal
from blindgrade.tables import write_csv

LIFETIME = timedelta(days=14)
MOST_DAYS = 365
_ASK = "Ask the person who invited you"
_WHY_REVOKED: dict[str, str] = {
    Invitation.Revocation.WITHDRAWN: f"This link was withdrawn. {_ASK} for a new one.",
    Invitation.Revocation.REPLACED: "This link was replaced by a newer one. Use the latest link "
    "that you were sent.",
    Invitation.Revocation.PASSWORD_CHANGED: "The password was changed after this link was made. "
    "Sign in with the new password.",
}


@dataclass(frozen=True)
class NewLink:
    """Made, and not yet sent: mail waits until the transaction has ended."""

    person: Person
    url: str
    expires_at: datetime
    is_reset: bool = False


@dataclass(frozen=True)
class SentLink:
    email: str
    url: str
    delivery: str
    """A sentence on whether an e-mail went out."""
    expires_at: datetime | None = None
    mailed: bool = False
    failure: str = ""

    @property
    def warning(self) -> str:
        return LOOPBACK_ADVICE if is_loopback(self.url) else ""


def lifetime_of(days: int) -> timedelta:
    if not 1 <= days <= MOST_DAYS:
        raise Refusal(f"A link can work for 1 to {MOST_DAYS} days.")
    return timedelta(days=days)


def issue_link(
    *, purpose: Invitation.Purpose, person: Person | None = None, lifetime: timedelta = LIFETIME
) -> str:
    invitation, url = _drawn(purpose, person, timezone.now() + lifetime)
    invitation.save()
    return url


def make_link(
    *,
    person: Person,
    actor: Person | None,
    lifetime: timedelta = LIFETIME,
    replace: bool = False,
    action: str = "person.invited",
) -> NewLink:
    """Call in a transaction. With `replace`, the person's older links stop working."""
    return make_links(
        people=[person], actor=actor, lifetime=lifetime, replace=replace, action=action
    )[0]


def make_links(
    *,
    people: Sequence[Person],
    actor: Person | None,
    lifetime: timedelta = LIFETIME,
    replace: bool = False,
    action: str = "person.invited",
) -> list[NewLink]:
    """As `make_link`, for many and in their order."""
    ids = [person.pk for person in people]
    current = {person.pk: person for person in all_locked(Person.objects.filter(pk__in=ids))}
    if replace:
        end_links(*people, why=Invitation.Revocation.REPLACED)
    expires_at = timezone.now() + lifetime
    rows, links = [], []
    for person in map(current.__getitem__, ids):
        require_active(person)
        row, url = _drawn(Invitation.Purpose.SET_PASSWORD, person, expires_at)
        rows.append(row)
        links.append(NewLink(person, url, expires_at, is_reset=replace and bool(person.last_login)))
        audit.record(action, actor=actor, person=person.pk)
    Invitation.objects.bulk_create(rows)
    return links


def end_links(*people: Person, why: Invitation.Revocation) -> int:
    """The caller holds their locks. Returns how many links worked until now."""
    unspent = Invitation.objects.filter(person__in=people, used_at=None, revocation="")
    return unspent.filter(expires_at__gt=timezone.now()).update(revocation=why)


def deliver(links: Sequence[NewLink], *, mail: bool = True) -> list[SentLink]:
    if mail and settings.EMAIL_HOST:
        failures = send_each([message_for(link) for link in links])
        return [_mailed(link, failure) for link, failure in zip(links, failures, strict=True)]
    why = ", since SMTP_HOST is not set" if mail else ""
    delivery = f"No e-mail was sent{why}. Pass the link on yourself."
    return [SentLink(link.person.email, link.url, delivery, link.expires_at) for link in links]


def send_link(
    *, person: Person, actor: Person | None, lifetime: timedelta = LIFETIME, mail: bool = True
) -> SentLink:
    """A link to choose a password, which also serves to replace a forgotten one."""
    with transaction.atomic():
        link = make_link(person=person, actor=actor, lifetime=lifetime)
    return deliver([link], mail=mail)[0]


def invite_administrator(
    *, email: str, actor: Person | None, lifetime: timedelta = LIFETIME, mail: bool = True
) -> SentLink:
    person = person_for(email=email, role=Role.ADMINISTRATOR)
    return send_link(person=person, actor=actor, lifetime=lifetime, mail=mail)


def invite_viewer(
    *, email: str, actor: Person | None, lifetime: timedelta = LIFETIME, mail: bool = True
) -> SentLink:
    person = person_for(email=email, role=Role.VIEWER)
    return send_link(person=person, actor=actor, lifetime=lifetime, mail=mail)


def links_as_csv(links: Sequence[SentLink]) -> Iterator[str]:
    """For a mail merge."""
    rows = [
        (link.email, link.url, f"{link.expires_at:%Y-%m-%d %H:%M} UTC", link.mailed, link.failure)
        for link in links
    ]
    return write_csv(["email", "link", "expires", "mailed", "mail_failure"], rows)


def find_invitation(token: str) -> Invitation | None:
    return Invitation.objects.select_related("person").filter(token_hash=_hash(token)).first()


def why_unusable(invitation: Invitation) -> str:
    first = invitation.purpose == Invitation.Purpose.FIRST_ADMINISTRATOR
    if invitation.person and not invitation.person.is_active:
        return f"This account has been deactivated. {_ASK} if that is a mistake."
    if invitation.revocation:
        return _WHY_REVOKED[invitation.revocation]
    if invitation.used_at or (first and has_administrator()):
        if settings.SIGN_IN.provider:
            return f"This link has been used. If by you, sign in. If not, {_ASK.lower()}."
        return "This link has been used. Sign in with your e-mail address and password."
    if invitation.expires_at < timezone.now():
        again = "Start Blindgrade again" if first else _ASK
        if invitation.purpose == Invitation.Purpose.SIGN_IN:
            again = "Run `blindgrade people sign-in-link`"
        return f"This link has expired. {again} for a new one."
    return ""


@transaction.atomic
def accept_invitation(*, invitation: Invitation, password: str | None, email: str = "") -> Person:
    """Set the password, and spend this link and the person's others."""
    person = locked(invitation.person) if invitation.person else None
    siblings = Invitation.objects.filter(purpose=invitation.purpose, person=person)
    current = siblings.select_for_update().order_by("pk").in_bulk().get(invitation.pk)
    if current is None:
        raise Refusal(_WHY_REVOKED[Invitation.Revocation.WITHDRAWN])
    if obstacle := why_unusable(current):
        raise Refusal(obstacle)
    person = person or person_for(email=email, role=Role.ADMINISTRATOR)
    person.set_password(password)
    person.save(update_fields=["password"])
    if person.oidc_subject:  # whoever used an earlier link may have connected their own
        forget_identity(person)
        audit.record("person.disconnected", actor=person, person=person.pk)
    siblings.filter(used_at=None, revocation="").update(used_at=timezone.now())
    attempts.forget(person, keep_codes=True)  # or a mailbox would buy more guesses at a code
    audit.record("person.set-password" if password else "person.accepted-link", actor=person)
    return person


@transaction.atomic
def invite_first_administrator(*, invitation: Invitation, email: str) -> str:
    """With passwords off. Gives the link at which they connect their account at the provider."""
    person = accept_invitation(invitation=invitation, password=None, email=email)
    return issue_link(purpose=Invitation.Purpose.SET_PASSWORD, person=person)


def message_for(link: NewLink) -> EmailMessage:
    if link.is_reset and settings.SIGN_IN.passwords:
        subject, template = "Choose a new password for Blindgrade", "accounts/reset.txt"
    else:
        subject, template = "Your invitation to Blindgrade", "accounts/invitation.txt"
    context = {"link": link, "role": link.person.role, "address": public_url()}
    context |= {"ways_in": ways_in()}
    return EmailMessage(subject, render_to_string(template, context), to=[link.person.email])


def _mailed(link: NewLink, failure: str) -> SentLink:
    email = link.person.email
    delivery = f"The link was sent to {email}."
    if failure:
        delivery = f"The e-mail could not be sent ({failure}). Pass the link on yourself."
    return SentLink(email, link.url, delivery, link.expires_at, not failure, failure)


def _drawn(purpose: str, person: Person | None, expires_at: datetime) -> tuple[Invitation, str]:
    """An unsaved invitation, and its link."""
    token = secrets.token_urlsafe(24)
    row = Invitation(token_hash=_hash(token), purpose=purpose, person=person, expires_at=expires_at)
    return row, public_url() + reverse("invitation", args=[token])


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
