"""An authenticator app's secret and codes (RFC 6238). Its libraries are slow to import."""

import base64
import hmac
import time

import pyotp
import segno
from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

_SECONDS = 30
_DRIFT = (1, 0, -1)


def new_sealed_secret() -> str:
    return _seal().encrypt(pyotp.random_base32().encode()).decode()


def unsealed(sealed: str) -> str | None:
    """None if it was sealed under another secret key."""
    try:
        return _seal().decrypt(sealed).decode()
    except InvalidToken:
        return None


def step_of(code: str, *, secret: str) -> int | None:
    """The half minute that the code belongs to, if that is this one or its neighbour."""
    now, codes = int(time.time()) // _SECONDS, pyotp.TOTP(secret)
    for step in (now + drift for drift in _DRIFT):
        if hmac.compare_digest(codes.generate_otp(step).encode(), code.encode(errors="replace")):
            return step
    return None


def qr_code(*, secret: str, account: str) -> str:
    """As inline SVG, since the content security policy allows no `data:` picture."""
    address = pyotp.TOTP(secret).provisioning_uri(name=account, issuer_name="Blindgrade")
    return segno.make_qr(address).svg_inline(omitsize=True, dark="#000", light="#fff")


def _seal() -> Fernet:
    key = salted_hmac("totp", "secrets", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
