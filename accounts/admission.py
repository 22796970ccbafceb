"""What an administrator does to let a person in, or keep them out."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts import attempts, audit
from accounts.invitations import LIFETIME, SentLink, deliver, end_links, make_link, make_links
from accounts.models import Invitation, Person
from accounts.people import (
    ERASED_DOMAIN,
    forget_identity,
    locked,
    locked_to_shut_out,
    require_active,
    require_not_erased,
)
from accounts.sessions import end_sessions
from accounts.sign_in.second_step import forget_totp
from accounts.tokens import revoke_tokens_of
from blindgrade.errors import Refusal


def resend_links(
    *,
    people: Sequence[Person],
    actor: Person | None,
    lifetime: timedelta = LIFETIME,
    mail: bool = True,
) -> list[SentLink]:
    """Each gets a new link, and their older ones stop working."""
    with transaction.atomic():
        links = make_links(people=people, actor=actor, lifetime=lifetime, replace=True)
    return deliver(links, mail=mail)


def reset_password(
    *,
    person: Person,
    actor: Person | None,
    end_password: bool = False,
    lifetime: timedelta = LIFETIME,
    mail: bool = True,
) -> SentLink:
    """The old password works until the link is used, unless `end_password` ends it now."""
    with transaction.atomic():
        if end_password:
            person = locked_to_shut_out(person, actor=actor)
            require_active(person)
            person.set_unusable_password()
            person.save(update_fields=["password"])
            forget_identity(person)  # whoever had the account may have connected their own
            end_sessions(person)
            revoke_tokens_of(person, actor=actor)
            audit.record("person.password-ended", actor=actor, person=person.pk)
        link = make_link(person=person, actor=actor, lifetime=lifetime, replace=True)
    return deliver([link], mail=mail)[0]


@transaction.atomic
def revoke_links(*, person: Person, actor: Person | None) -> None:
    keeps_a_way_in = person.can_sign_in
    person = locked(person) if keeps_a_way_in else locked_to_shut_out(person, actor=actor)
    if not end_links(person, why=Invitation.Revocation.WITHDRAWN):
        used = " They have chosen a password: to keep them out, deactivate them."
        if not person.can_use_password:
            used = " They sign in through the provider: to keep them out, deactivate them."
        advice = used if person.is_active and person.can_sign_in else ""
        raise Refusal(f"{person.name} has no link that works.{advice}")
    audit.record("person.links-revoked", actor=actor, person=person.pk)


@transaction.atomic
def shut_out(*, person: Person, actor: Person | None) -> None:
    """The account's part of deactivating. The roster's also frees their seat."""
    person = locked_to_shut_out(person, actor=actor)
    require_not_erased(person)
    if person.is_active:
        person.is_active = False
        person.save(update_fields=["is_active"])
        end_links(person, why=Invitation.Revocation.WITHDRAWN)
        end_sessions(person)
        revoke_tokens_of(person, actor=actor)
        audit.record("person.deactivated", actor=actor, person=person.pk)


@transaction.atomic
def reactivate(*, person: Person, actor: Person | None) -> None:
    """Their password works again. Their old links, sessions and tokens do not."""
    person = locked(person)
    require_not_erased(person)
    if not person.is_active:
        person.is_active = True
        person.save(update_fields=["is_active"])
        audit.record("person.reactivated", actor=actor, person=person.pk)


@transaction.atomic
def unlock(*, person: Person, actor: Person | None, keep_codes: bool = False) -> None:
    """Forget the wrong passwords and codes that were tried for this account."""
    require_active(locked(person))
    if attempts.forget(person, keep_codes=keep_codes):
        audit.record("person.unlocked", actor=actor, person=person.pk)


def anonymize(*, person: Person, actor: Person | None) -> None:
    """The account's part of erasing. The row stays, since evidence refers to it.

    The caller holds `locked_to_shut_out`.
    """
    attempts.forget(person)
    end_sessions(person)
    person.invitations.all().delete()
    forget_identity(person)
    forget_totp(person)
    revoke_tokens_of(person, actor=actor)
    person.tokens.all().delete()  # their names are the person's own words
    person.email = f"erased-{person.pk}@{ERASED_DOMAIN}"
    person.set_unusable_password()
    person.is_active, person.erased_at = False, timezone.now()
    person.last_login = person.years_of_experience = None
    person.save()
    audit.record("person.erased", actor=actor, person=person.pk)
