"""Where a request comes from, for the limits on signing in."""

import ipaddress
import re
import secrets
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.crypto import salted_hmac

from accounts.attempts import Visitor, account_key
from accounts.models import Person

_REMEMBERED_FOR = timedelta(days=365)


def visitor_of(request: HttpRequest, email: str) -> Visitor:
    name, salt = _cookie_for(email)
    browser = request.get_signed_cookie(name, "", salt=salt, max_age=_REMEMBERED_FOR)
    return Visitor(email, network_of(request), browser or "")


def visitor_with_code(request: HttpRequest, person: Person) -> Visitor:
    """A browser is known only if it has passed this app's code: a password can buy any number."""
    visitor = visitor_of(request, person.email)
    has_passed = visitor.browser.endswith(_mark_of_app(person))
    return visitor if has_passed else Visitor(visitor.email, visitor.network)


def remember_browser(response: HttpResponse, person: Person) -> HttpResponse:
    """The cookie signs nobody in. It only gives this browser a count of its own."""
    name, salt = _cookie_for(person.email)
    response.set_signed_cookie(
        name,
        secrets.token_urlsafe(12) + _mark_of_app(person),
        salt=salt,
        max_age=_REMEMBERED_FOR,
        path=reverse("sign-in"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def network_of(request: HttpRequest) -> str:
    """Each trusted proxy adds one address to the header. What stands before those is anyone's."""
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    chain = [*filter(str.strip, forwarded), request.META.get("REMOTE_ADDR", "")]
    text = chain[max(0, len(chain) - 1 - settings.BLINDGRADE_PROXIES)].strip()
    with_port = re.fullmatch(r"\[(.+)\](?::\d+)?|([\d.]+):\d+", text)
    try:
        address = ipaddress.ip_address(with_port[1] or with_port[2] if with_port else text)
    except ValueError:
        return ""
    if isinstance(address, ipaddress.IPv6Address):
        # One subscriber has a whole /64.
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return str(address)


def _mark_of_app(person: Person) -> str:
    return "." + salted_hmac("known app", person.totp_secret, algorithm="sha256").hexdigest()[:16]


def _cookie_for(email: str) -> tuple[str, str]:
    """A name and a salt. One for each account, since people share computers."""
    key = account_key(email)
    return f"known_{key[:8]}", key
