"""The address that links point at. It never comes from a request, whose Host header is anyone's."""

import ipaddress
import os
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

DEFAULT_PORT = 8000
LOOPBACK_ADVICE = (
    "This link points at this computer, so others cannot open it. To let them in, start "
    "Blindgrade with --host 0.0.0.0 and set BLINDGRADE_URL to the address that they will use."
)


def public_url() -> str:
    if settings.BLINDGRADE_URL:
        return str(settings.BLINDGRADE_URL)
    try:
        return _address_file().read_text().strip()
    except FileNotFoundError:
        return f"http://127.0.0.1:{DEFAULT_PORT}"


def remember_served_url(url: str) -> None:
    """So that commands in other processes print links to the right port."""
    # Left as it is if it can be, so that a restart needs no room on the disk.
    if not _address_file().exists() or _address_file().read_text() != url:
        draft = _address_file().with_suffix(f".{os.getpid()}")
        try:
            draft.write_text(url)
            draft.replace(_address_file())
        finally:
            draft.unlink(missing_ok=True)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _address_file() -> Path:
    return Path(settings.BLINDGRADE_HOME) / "address"
