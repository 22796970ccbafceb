"""Tokens that let an administrator's scripts use the API."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts import audit
from accounts.models import ApiToken, Person, Role
from accounts.names import clean_name
from accounts.people import locked, require_active
from blindgrade.errors import Refusal

PREFIX = "bg_"
MOST_DAYS = 3650


@transaction.atomic
def create_token(
    *, person: Person, name: str, scope: str, days: int | None = None, actor: Person | None
) -> tuple[ApiToken, str]:
    """The row, and the secret, which is stored nowhere."""
    person = locked(person)
    require_active(person)
    if not person.is_administrator:
        role = "an author" if person.role == Role.AUTHOR else f"a {person.role}"
        raise Refusal(f"{person.email} is {role}. Only an administrator can have a token.")
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise Refusal(f"A token can work for 1 to {MOST_DAYS:,} days, or until it is revoked.")
    secret = PREFIX + secrets.token_urlsafe(32)
    token = ApiToken.objects.create(
        person=person,
        name=clean_name(name, of="token"),
        scope=ApiToken.Scope(scope),
        secret_hash=_hash(secret),
        ending=secret[-4:],
        expires_at=timezone.now() + timedelta(days=days) if days else None,
    )
    audit.record("token.created", actor=actor, token=token.pk, person=person.pk, scope=scope)
    return token, secret


@transaction.atomic
def revoke_token(*, token: ApiToken, actor: Person | None) -> None:
    if ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.record("token.revoked", actor=actor, token=token.pk, person=token.person_id)
    token.refresh_from_db()


def revoke_tokens_of(person: Person, *, actor: Person | None) -> None:
    """Revoked, since a token that is only refused would work again on reactivation."""
    for token in person.tokens.filter(revoked_at=None):
        revoke_token(token=token, actor=actor)


def token_with(secret: str) -> ApiToken:
    """Refuses unless it works now."""
    token = ApiToken.objects.select_related("person").filter(secret_hash=_hash(secret)).first()
    if token is None:
        raise Refusal("There is no such token. Make one with `blindgrade token create`.")
    if token.state == ApiToken.State.REVOKED:
        if not token.revoked_at:  # its owner was changed in the database
            revoke_tokens_of(token.person, actor=None)
        raise Refusal("This token was revoked.")
    if token.state == ApiToken.State.EXPIRED:
        raise Refusal("This token has expired.")
    return token


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
