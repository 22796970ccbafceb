"""A way in for an administrator when passwords are off and the provider fails."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts import audit
from accounts.invitations import issue_link, why_unusable
from accounts.models import Invitation, Person
from accounts.people import locked, require_active
from blindgrade.errors import Refusal

MINUTES = 15


@transaction.atomic
def make_sign_in_link(*, person: Person) -> str:
    """Only the command line makes one. It does not stand in for their second step."""
    person = locked(person)
    require_active(person)
    if not person.is_administrator:
        raise Refusal(
            f"{person.email} is not an administrator. To let others in without the provider, "
            "set BLINDGRADE_PASSWORDS=on and send them new links."
        )
    audit.record("person.sign-in-link-made", actor=None, person=person.pk)
    lifetime = timedelta(minutes=MINUTES)
    return issue_link(purpose=Invitation.Purpose.SIGN_IN, person=person, lifetime=lifetime)


@transaction.atomic
def use_sign_in_link(*, invitation: Invitation, person: Person) -> Person:
    person = locked(person)
    row = person.invitations.filter(pk=invitation.pk, purpose=Invitation.Purpose.SIGN_IN)
    current = row.first()
    if obstacle := why_unusable(current) if current else "This link was withdrawn.":
        raise Refusal(obstacle)
    row.update(used_at=timezone.now())
    audit.record("person.sign-in-link-used", actor=person, person=person.pk)
    return person
