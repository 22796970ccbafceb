"""Which person a provider's account stands for. Nobody is ever added here."""

from dataclasses import dataclass

from django.db import IntegrityError, transaction
from django.utils import timezone

from accounts import audit
from accounts.invitations import why_unusable
from accounts.models import Invitation, Person
from accounts.people import clean_email, forget_identity, locked, locked_to_shut_out
from accounts.sessions import end_sessions
from accounts.states import State, account_of
from blindgrade.errors import Refusal

_ASK = "Ask the person who invited you for a new link."
_ASK_AS_ADMINISTRATOR = (
    "Ask another administrator for a new link, or have `blindgrade administrator` run for you."
)
_DEACTIVATED = (
    "This account has been deactivated. Ask the person who invited you if that is a mistake."
)


@dataclass(frozen=True)
class Identity:
    """What a provider vouched for."""

    provider: str
    """Its name, as people know it."""
    issuer: str
    subject: str
    email: str
    is_verified: bool


@transaction.atomic
def person_known_as(identity: Identity, *, signed_in: int | None = None) -> Person:
    """By issuer and subject, or the first time by a verified address.

    `signed_in` is the id of whoever is signed in to that browser already.
    """
    known = Person.objects.filter(oidc_issuer=identity.issuer, oidc_subject=identity.subject)
    if person := known.first():
        if not person.is_active:
            raise Refusal(_DEACTIVATED)
        return person
    email = _address_of(identity)
    if not identity.is_verified:
        raise Refusal(
            f"The address {email} is not confirmed by {identity.provider}. Open the link in your "
            f"invitation, and sign in from there. If it is spent, {_ASK.lower()}"
        )
    person = Person.objects.select_for_update(no_key=True).filter(email=email).first()
    if person is None:
        raise Refusal(f"{email} has not been invited. Use the address that your invitation names.")
    if not person.is_active:
        raise Refusal(_DEACTIVATED)
    ask = _ASK_AS_ADMINISTRATOR if person.is_administrator else _ASK
    # An address can pass to a new colleague, who must not inherit the account.
    if person.oidc_issuer == identity.issuer and person.oidc_subject != identity.subject:
        raise Refusal(f"{email} is connected to another account at {identity.provider}. {ask}")
    if account_of(person).state not in (State.ACTIVE, State.INVITED):
        raise Refusal(f"{email} has no invitation that still works. {ask}")
    if person.is_administrator and person.can_use_password and signed_in != person.pk:
        raise Refusal(
            "An administrator’s account is not connected by its address alone. Sign in with your "
            "password this once, then open Account and connect it there."
        )
    return _connect(person, identity)


@transaction.atomic
def accept_invitation_as(
    identity: Identity, *, invitation_id: int, signed_in: int | None = None
) -> Person:
    """The link vouches for the address, so the provider need only name the same one."""
    links = Invitation.objects.filter(pk=invitation_id, purpose=Invitation.Purpose.SET_PASSWORD)
    invited = Person.objects.filter(invitations__in=links).first()
    person = invited and locked(invited)
    if not person or not (link := links.first()):
        raise Refusal(f"This link was withdrawn. {_ASK}")
    if obstacle := why_unusable(link):
        raise Refusal(obstacle)
    is_known = (person.oidc_issuer, person.oidc_subject) == (identity.issuer, identity.subject)
    if not is_known and (email := _address_of(identity)) != person.email:
        raise Refusal(
            f"The invitation is for {person.email}, and you signed in as {email}. Sign out at "
            f"{identity.provider} and open the link again, or ask to be invited at that address."
        )
    if not is_known and person.has_usable_password() and signed_in != person.pk:
        # Whoever used an earlier link may have chosen it.
        person.set_unusable_password()
        person.save(update_fields=["password"])
        audit.record("person.password-ended", actor=person, person=person.pk)
    return _connect(person, identity)


@transaction.atomic
def disconnect(*, person: Person, actor: Person | None) -> None:
    """Forget their account at the provider, and end their sessions."""
    keeps_a_way_in = person.can_use_password
    person = locked(person) if keeps_a_way_in else locked_to_shut_out(person, actor=actor)
    if not person.oidc_subject:
        raise Refusal(f"{person.name} is not connected to an account at a provider.")
    forget_identity(person)
    end_sessions(person)
    audit.record("person.disconnected", actor=actor, person=person.pk)


def _connect(person: Person, identity: Identity) -> Person:
    if (person.oidc_issuer, person.oidc_subject) != (identity.issuer, identity.subject):
        if person.oidc_subject:
            end_sessions(person)
        person.oidc_issuer, person.oidc_subject = identity.issuer, identity.subject
        try:
            person.save(update_fields=["oidc_issuer", "oidc_subject"])
        except IntegrityError:
            raise Refusal(
                f"Your account at {identity.provider} already signs in as someone else here. Ask "
                "an administrator to disconnect it."
            ) from None
        audit.record("person.connected", actor=person, person=person.pk)
    links = person.invitations.filter(purpose=Invitation.Purpose.SET_PASSWORD)
    links.filter(used_at=None, revocation="").update(used_at=timezone.now())
    return person


def _address_of(identity: Identity) -> str:
    # Lowering "K" (the kelvin sign) gives "k", and so someone else's address.
    if identity.email.rpartition("@")[0].isascii() and "\N{KELVIN SIGN}" not in identity.email:
        try:
            return clean_email(identity.email)
        except Refusal:
            pass
    raise Refusal(f"No e-mail address came from {identity.provider}. Tell an administrator.")
