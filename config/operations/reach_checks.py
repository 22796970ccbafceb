"""The doctor's checks of how people are reached and let in. They send no message."""

import smtplib
import ssl
from urllib.parse import urlsplit

import requests
from django.conf import settings
from django.core.mail import get_connection

from config.operations.findings import PATIENCE_SECONDS, Finding, Health, failed

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def mail() -> Finding:
    if not settings.EMAIL_HOST:
        return Finding(Health.OK, "SMTP_HOST is not set, so you pass invitation links on yourself.")
    server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    try:
        with get_connection(timeout=PATIENCE_SECONDS):
            pass
    except smtplib.SMTPAuthenticationError as error:
        advice = "Check SMTP_USER and SMTP_PASSWORD."
        return failed(f"{server} refuses the sign-in", f"code {error.smtp_code}", advice)
    except (smtplib.SMTPNotSupportedError, ssl.SSLError) as error:
        advice = "Set SMTP_SECURITY to what it offers on that port: starttls, ssl or none."
        return failed(f"{server} cannot be used as it is set up", error, advice)
    except (OSError, ValueError) as error:
        return failed(f"{server} cannot be reached", error, "Check SMTP_HOST and SMTP_PORT.")
    sender = settings.DEFAULT_FROM_EMAIL
    if "@" not in sender or sender.endswith("@localhost"):
        return Finding(Health.WARNING, f"{server} answers, but set SMTP_FROM to a real address.")
    return Finding(Health.OK, f"{server} answers. No message was sent.")


def address() -> Finding:
    url, proxies = settings.BLINDGRADE_URL, settings.BLINDGRADE_PROXIES
    if not url and proxies:
        words = "BLINDGRADE_PROXIES is set, but not BLINDGRADE_URL. Set it to the proxy's address."
        return Finding(Health.WARNING, words)
    if not url:
        return Finding(Health.OK, "BLINDGRADE_URL is not set, so links lead to this machine only.")
    public, faults = urlsplit(url), []
    if public.scheme == "http" and public.hostname not in _LOOPBACK:
        faults.append("Passwords would travel unencrypted: put an HTTPS proxy in front.")
    if public.scheme == "https" and not proxies:
        faults.append("Set BLINDGRADE_PROXIES=1, or all visitors share one limit on passwords.")
    if cause := _why_unreachable(url):
        advice = "Start `blindgrade serve`, and point the proxy at it."
        if public.hostname in _LOOPBACK:
            advice = (
                "That is to be expected in a worker's container, where the address means the "
                "container itself. Elsewhere, start `blindgrade serve`."
            )
        faults.append(f"{url}/health/ does not answer “ok” from here ({cause}). {advice}")
    if faults:
        return Finding(Health.WARNING, " ".join(faults))
    return Finding(Health.OK, f"{url} answers, and BLINDGRADE_PROXIES is {proxies}.")


def sign_in() -> Finding:
    if not (provider := settings.SIGN_IN.provider):
        return Finding(Health.OK, "BLINDGRADE_OIDC_ISSUER is not set, so people use passwords.")
    url = f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration"
    advice = "Check that the provider is up, and BLINDGRADE_OIDC_ISSUER."
    try:
        issuer = _get(url).json()["issuer"]
    except (requests.RequestException, KeyError, TypeError) as error:
        return failed(f"{url} cannot be read", _briefly(error), advice)
    if issuer != provider.issuer:
        return failed("The provider names another issuer", repr(issuer)[:200], advice)
    return Finding(Health.OK, f"{issuer} answers. Only signing in tests the client's secret.")


def _why_unreachable(url: str) -> str:
    try:
        return "" if _get(f"{url}/health/").text == "ok\n" else "something else answers"
    except requests.RequestException as error:
        return _briefly(error)


def _get(url: str) -> requests.Response:
    answer = requests.get(url, timeout=PATIENCE_SECONDS, allow_redirects=False)
    answer.raise_for_status()
    return answer


def _briefly(error: BaseException) -> str:
    """The innermost cause, since each layer of requests wraps it in more words."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error)
