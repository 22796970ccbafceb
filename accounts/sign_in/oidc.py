"""The exchange with an OpenID Connect provider, through Authlib, which is slow to import.

Keys are never cached, so new ones count at once. Discovery is, since any stranger can ask for it.
"""

import logging
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.http import HttpRequest
from django.urls import reverse
from joserfc.errors import JoseError

from accounts.addresses import public_url
from accounts.sign_in.identities import Identity
from accounts.sign_in.options import Provider, is_safe_address
from blindgrade.errors import Refusal

SECONDS_TO_ANSWER = 5
SECONDS_OF_REST = 15
SECONDS_TO_KEEP_DISCOVERY = 60
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
_silent_at: dict[str, float] = {}
"""When an issuer last failed to answer. Graders' pages need the threads that would wait for it."""
_discoveries: dict[str, tuple[float, dict[str, Any]]] = {}
logger = logging.getLogger(__name__)


def begin(request: HttpRequest, provider: Provider, *, errand: dict[str, Any]) -> str:
    """The address to send the browser to. `finish` gives the errand back."""
    callback = public_url() + reverse("provider-callback")
    with _talking_to(provider) as client:
        made = client.create_authorization_url(callback)
        url = made.pop("url")
        client.save_authorize_data(request, redirect_uri=callback, errand=errand, **made)
    return str(url)


def finish(request: HttpRequest, provider: Provider) -> tuple[Identity, dict[str, Any]]:
    state = request.GET.get("state", "")
    begun = _client(provider).framework.get_state_data(request.session, state)
    if not begun:
        raise Refusal("That sign-in was not begun in this browser, or is too old. Try again.")
    if request.GET.get("error") == "access_denied":
        raise Refusal(f"Signing in with {provider.name} was cancelled or not allowed.")
    with _talking_to(provider) as client:
        token = client.authorize_access_token(request, leeway=60)
        claims = token["userinfo"]  # the ID token's, once it has passed every check
        subject = claims["sub"]
        if not isinstance(subject, str) or not 0 < len(subject) <= 255 or "\0" in subject:
            raise AuthlibBaseError("unusable_subject")
        if not claims.get("email") and "userinfo_endpoint" in client.server_metadata:
            claims = client.userinfo(token=token)
    return _identity(provider, subject, claims), begun["errand"]


def _identity(provider: Provider, subject: str, claims: Mapping[str, Any]) -> Identity:
    email, verified = claims.get("email"), claims.get("email_verified")
    return Identity(
        provider=provider.name,
        issuer=provider.issuer,
        subject=subject,
        email=email if isinstance(email, str) else "",
        is_verified=verified is True or verified == "true",  # some providers send text
    )


def _client(provider: Provider) -> Any:
    return OAuth().register(
        "provider",
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        issuer=provider.issuer,
        client_kwargs={
            "scope": "openid email",
            "code_challenge_method": "S256",
            "default_timeout": SECONDS_TO_ANSWER,
        },
    )


@contextmanager
def _talking_to(provider: Provider) -> Iterator[Any]:
    down = Refusal(f"There is no answer from {provider.name}. Try again in a few minutes.")
    if time.monotonic() < _silent_at.get(provider.issuer, float("-inf")) + SECONDS_OF_REST:
        raise down
    client = None
    try:
        client = _discovered(provider)
        yield client
    except requests.RequestException as error:
        _discoveries.pop(provider.issuer, None)
        if client is None or isinstance(error, requests.Timeout):
            _silent_at[provider.issuer] = time.monotonic()
        _log(error)
        raise down from None
    # The last four come of an answer that has the wrong shape.
    except (AuthlibBaseError, JoseError, AttributeError, KeyError, TypeError, ValueError) as error:
        _log(error)
        raise Refusal(
            f"The answer from {provider.name} could not be accepted. Try again. If it keeps "
            "happening, tell an administrator: the server’s log has the cause."
        ) from None


def _discovered(provider: Provider) -> Any:
    client = _client(provider)
    kept_until, found = _discoveries.get(provider.issuer, (float("-inf"), {}))
    if time.monotonic() < kept_until:
        client.server_metadata.update(found)
    else:
        found = dict(client.load_server_metadata())  # a copy: the client adds the keys to its own
        _discoveries[provider.issuer] = time.monotonic() + SECONDS_TO_KEEP_DISCOVERY, found
    addresses = [found[name] for name in _ENDPOINTS]
    if not all(map(is_safe_address, [*addresses, found.get("userinfo_endpoint", addresses[0])])):
        raise AuthlibBaseError("endpoint_without_https")
    methods = found.get("token_endpoint_auth_methods_supported") or []
    if "client_secret_post" in methods and "client_secret_basic" not in methods:
        client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return client


def _log(error: Exception) -> None:
    """Never the error's own text, in which a provider may repeat a code or a token."""
    name = str(getattr(error, "error", ""))
    cause = [type(error).__name__, name if re.fullmatch(r"[a-z_]{1,40}", name) else ""]
    if name.endswith("_claim"):
        cause += re.findall(r"'(iss|aud|azp|exp|iat|nbf|nonce|sub|at_hash)'", str(error))
    if isinstance(error, requests.HTTPError) and error.response is not None:
        cause.append(str(error.response.status_code))
    logger.warning("OpenID Connect sign-in failed: %s", " ".join(filter(None, cause)))
