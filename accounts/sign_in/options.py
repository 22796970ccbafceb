"""How people may sign in here. Settings import this, so it uses no Django."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from blindgrade.errors import Refusal

_NEEDED = ("BLINDGRADE_OIDC_ISSUER", "BLINDGRADE_OIDC_CLIENT_ID", "BLINDGRADE_OIDC_CLIENT_SECRET")
VARIABLES = (*_NEEDED, "BLINDGRADE_OIDC_NAME", "BLINDGRADE_PASSWORDS", "BLINDGRADE_TOTP")


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str = "your organization"
    """Follows "Sign in with"."""


@dataclass(frozen=True)
class SignInOptions:
    provider: Provider | None = None
    passwords: bool = True
    requires_totp: bool = False


def read_options(variables: Mapping[str, str]) -> SignInOptions:
    provider = _provider_in(variables)
    passwords = _choice(variables, "BLINDGRADE_PASSWORDS", "on", "off") == "on"
    if not passwords and provider is None:
        raise Refusal(
            "BLINDGRADE_PASSWORDS is off and BLINDGRADE_OIDC_ISSUER is not set, so nobody could "
            "sign in. Set up the provider, or leave passwords on."
        )
    totp = _choice(variables, "BLINDGRADE_TOTP", "optional", "required")
    return SignInOptions(provider, passwords, requires_totp=totp == "required")


def is_safe_address(url: object) -> bool:
    """HTTPS, or a provider on this machine."""
    try:
        parts = urlsplit(str(url))
    except ValueError:
        return False
    is_here = parts.hostname in ("localhost", "127.0.0.1", "::1")
    return bool(parts.hostname) and parts.scheme in (("https", "http") if is_here else ("https",))


def _provider_in(variables: Mapping[str, str]) -> Provider | None:
    issuer, client_id, secret = values = [variables.get(name, "").strip() for name in _NEEDED]
    if not any(values):
        return None
    if missing := [name for name, value in zip(_NEEDED, values, strict=True) if not value]:
        raise Refusal(f"OpenID Connect is partly set up. Set {' and '.join(missing)} too.")
    if not is_safe_address(issuer) or any(part in issuer for part in ("?", "#", "/.well-known")):
        raise Refusal(
            f"BLINDGRADE_OIDC_ISSUER is {issuer!r}. Give the provider's issuer, with https and "
            "without /.well-known, such as https://login.example.org/realms/staff."
        )
    name = variables.get("BLINDGRADE_OIDC_NAME", "").strip()
    return Provider(issuer, client_id, secret, name or Provider.name)


def _choice(variables: Mapping[str, str], name: str, default: str, other: str) -> str:
    value = variables.get(name) or default
    if value not in (default, other):
        raise Refusal(f"{name} is {value!r}. Give {default} or {other}.")
    return value
