"""Limits on guessing passwords and codes and asking for links, shared by all processes.

A browser that has been signed in to an account is counted apart from all others, so a stranger's
guesses cannot lock its owner out. Addresses with no account are counted like those with one.
"""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts.models import Attempt, Person
from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted


@dataclass(frozen=True)
class Limits:
    window: timedelta
    known_browser: int
    account_from_network: int
    account: int
    network: int
    """Past this, each account has one try from there. A proxy or a hospital is many people."""
    refusal: str
    known_browsers: int | None = None
    """All of an account's together, since each sign-in makes another."""


LIMITS: dict[str, Limits] = {
    Attempt.Kind.PASSWORD: Limits(
        window=timedelta(minutes=15),
        known_browser=10,
        account_from_network=5,
        account=20,
        network=30,
        refusal="Too many wrong passwords were tried. Try again in {}, or ask an administrator "
        "to let you in now.",
    ),
    Attempt.Kind.LINK: Limits(
        window=timedelta(hours=1),
        known_browser=3,
        account_from_network=3,
        account=5,
        network=10,
        refusal="Too many links were asked for. Look in your inbox and your spam folder, or try "
        "again in {}.",
    ),
    Attempt.Kind.CODE: Limits(
        window=timedelta(hours=1),
        known_browser=5,
        account_from_network=5,
        account=5,
        network=30,
        known_browsers=15,
        refusal="Too many wrong codes were tried. Try again in {}, or ask another administrator "
        "to let you in now.",
    ),
}


class TooManyAttempts(Refusal):
    def __init__(self, limits: Limits, until: datetime) -> None:
        self.seconds = max(1, math.ceil((until - timezone.now()).total_seconds()))
        super().__init__(limits.refusal.format(counted(math.ceil(self.seconds / 60), "minute")))


@dataclass(frozen=True)
class Visitor:
    email: str
    network: str
    browser: str = ""
    """Names a browser that has been signed in to this account."""


def account_key(email: str) -> str:
    # By way of capitals, as PostgreSQL finds the account: there "ı" matches "i".
    return _key(email.strip().upper().lower())


def count_attempt(*, kind: Attempt.Kind, visitor: Visitor) -> Attempt:
    """Call outside a transaction and before the work, so that attempts made at once all count."""
    attempt = Attempt(
        kind=kind,
        account=account_key(visitor.email),
        network=_key(visitor.network),
        browser=visitor.browser and _key(visitor.browser),
    )
    _refuse_if_over(attempt)
    oldest = timezone.now() - max(limits.window for limits in LIMITS.values())
    Attempt.objects.filter(created_at__lt=oldest).delete()
    attempt.save()
    try:
        _refuse_if_over(attempt)
    except TooManyAttempts:
        attempt.delete()
        raise
    return attempt


def note_success(attempt: Attempt) -> None:
    """Forgive the slips that came before it, but not what others tried."""
    own = Attempt.objects.filter(kind=attempt.kind, account=attempt.account)
    own = own.filter(browser=attempt.browser)
    (own if attempt.browser else own.filter(network=attempt.network)).delete()


def was_the_last(attempt: Attempt) -> bool:
    """Whether another like it would now be refused."""
    like = {name: getattr(attempt, name) for name in ("kind", "account", "network", "browser")}
    try:
        _refuse_if_over(Attempt(**like))
    except TooManyAttempts:
        return True
    return False


def forget(person: Person, *, keep_codes: bool = False) -> int:
    own = Attempt.objects.filter(account=account_key(person.email))
    return (own.exclude(kind=Attempt.Kind.CODE) if keep_codes else own).delete()[0]


def held_back(people: Iterable[Person]) -> set[int]:
    """The ids of those whose sign-in is now refused from somewhere."""
    kinds = (Attempt.Kind.PASSWORD, Attempt.Kind.CODE)
    recent = _recent(kinds[0]) | _recent(kinds[1])
    rows = list(recent.values_list("kind", "account", "network", "browser"))
    held = {
        account
        for kind in kinds
        for account in _accounts_over(LIMITS[kind], [row[1:] for row in rows if row[0] == kind])
    }
    return {person.pk for person in people if held and account_key(person.email) in held}


def _accounts_over(limits: Limits, rows: list[tuple[str, str, str]]) -> set[str]:
    browsers = Counter((account, browser) for account, _, browser in rows if browser)
    strangers = [(account, network) for account, network, browser in rows if not browser]
    accounts = Counter(account for account, _ in strangers)
    networks = Counter(network for _, network in strangers)
    known = Counter(account for account, _, browser in rows if browser)
    return {
        account
        for (account, _), tries in browsers.items()
        if tries >= limits.known_browser or known[account] >= (limits.known_browsers or math.inf)
    } | {
        account
        for (account, network), tries in Counter(strangers).items()
        if tries >= limits.account_from_network
        or accounts[account] >= limits.account
        or networks[network] >= limits.network
    }


def _refuse_if_over(attempt: Attempt) -> None:
    limits = LIMITS[attempt.kind]
    others = _recent(attempt.kind).filter(browser=attempt.browser).exclude(pk=attempt.pk)
    account = others.filter(account=attempt.account)
    if attempt.browser:
        ends = [_full_since(account, limits.known_browser)]
        if limits.known_browsers:
            known = _recent(attempt.kind).filter(account=attempt.account).exclude(browser="")
            ends.append(_full_since(known.exclude(pk=attempt.pk), limits.known_browsers))
    else:
        from_here = account.filter(network=attempt.network)
        crowded = _full_since(others.filter(network=attempt.network), limits.network)
        tried = crowded and _full_since(from_here, 1)
        ends = [
            _full_since(from_here, limits.account_from_network),
            _full_since(account, limits.account),
            min(crowded, tried) if crowded and tried else None,
        ]
    if since := max(filter(None, ends), default=None):
        raise TooManyAttempts(limits, since + limits.window)


def _full_since(attempts: QuerySet[Attempt], limit: int) -> datetime | None:
    """The time of the attempt that must leave the window before there is room for another."""
    times = attempts.order_by("-created_at").values_list("created_at", flat=True)
    return next(iter(times[limit - 1 : limit]), None)


def _recent(kind: str) -> QuerySet[Attempt]:
    return Attempt.objects.filter(kind=kind, created_at__gt=timezone.now() - LIMITS[kind].window)


def _key(text: str) -> str:
    return salted_hmac("attempts", text.encode(errors="replace"), algorithm="sha256").hexdigest()
