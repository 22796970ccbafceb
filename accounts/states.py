"""Whether each person can get in, for lists of people."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from django.db.models import QuerySet
from django.utils import timezone

from accounts.attempts import held_back
from accounts.models import Invitation, Person


class State(StrEnum):
    ACTIVE = "active"
    INVITED = "invited"
    EXPIRED = "expired"
    REVOKED = "revoked"
    NO_LINK = "no link"
    DEACTIVATED = "deactivated"
    ERASED = "erased"


@dataclass(frozen=True)
class Account:
    person: Person
    state: State
    link_works_until: datetime | None
    link_expired_at: datetime | None
    is_held_back: bool
    """By the limits on wrong passwords."""


def accounts_of(people: QuerySet[Person]) -> list[Account]:
    """In three queries, however many people there are. The erased come last."""
    links = defaultdict(list)
    chosen = Invitation.objects.filter(person__in=people, purpose=Invitation.Purpose.SET_PASSWORD)
    for link in chosen.order_by("pk"):
        links[link.person_id].append(link)
    everyone = sorted(people, key=lambda person: (bool(person.erased_at), person.email))
    held = held_back(everyone)
    return [_account(person, links[person.pk], person.pk in held) for person in everyone]


def account_of(person: Person) -> Account:
    return accounts_of(Person.objects.filter(pk=person.pk))[0]


def state_counts(accounts: Sequence[Account]) -> list[tuple[State, int]]:
    counts = Counter(account.state for account in accounts)
    return [(state, counts[state]) for state in State if counts[state]]


def matches(search: str, *texts: str) -> bool:
    """Whether every word searched for is somewhere in the texts."""
    whole = " ".join(texts).casefold()
    return all(word in whole for word in search.casefold().split())


def _account(person: Person, links: list[Invitation], is_held_back: bool) -> Account:
    unspent = [link.expires_at for link in links if not link.used_at and not link.revocation]
    until = max((end for end in unspent if end > timezone.now()), default=None)
    if person.erased_at:
        state = State.ERASED
    elif not person.is_active:
        state = State.DEACTIVATED
    elif person.can_sign_in or (person.last_login and not links):
        state = State.ACTIVE  # the demo's people sign in with no password
    elif until:
        state = State.INVITED
    elif not links:
        state = State.NO_LINK
    else:
        state = State.REVOKED if links[-1].revocation else State.EXPIRED
    expired_at = max(unspent, default=None) if state == State.EXPIRED else None
    return Account(person, state, until, expired_at, is_held_back and person.is_active)
