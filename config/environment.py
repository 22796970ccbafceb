"""What the environment says about this installation, read before Django is set up."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

import platformdirs

from accounts.sign_in import options as sign_in
from blindgrade.errors import Refusal

_REAL_SERVICES = (
    "DATABASE_URL",
    "REDIS_URL",
    "BLINDGRADE_S3_BUCKET",
    "BLINDGRADE_URL",
    "SMTP_HOST",
    *sign_in.VARIABLES,
)


def data_folder() -> Path:
    chosen = os.environ.get("BLINDGRADE_HOME")
    return Path(chosen).expanduser().resolve() if chosen else _platform_folder("blindgrade")


def enter_demo() -> None:
    """Sample data never mixes with real data, wherever that is kept."""
    chosen = os.environ.get("BLINDGRADE_HOME")
    folder = data_folder() / "demo" if chosen else _platform_folder("blindgrade-demo")
    for name in _REAL_SERVICES:
        os.environ.pop(name, None)
    os.environ.update(BLINDGRADE_HOME=str(folder), BLINDGRADE_DEMO="1")


def public_address(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_a_site = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        has_more = parts.path or any(mark in url for mark in "?#@ ")
        if not url or (is_a_site and not has_more):
            return parts
    raise Refusal(
        f"BLINDGRADE_URL is {url!r}. Give a scheme and a host with no path, "
        "such as https://grading.example.org."
    )


def origin_of(address: SplitResult) -> str:
    """As a browser sends it: in lower case and ASCII, and without the scheme's own port."""
    host = address.hostname or ""
    with suppress(UnicodeError):
        host = f"[{host}]" if ":" in host else host.encode("idna").decode()
    is_usual = address.port in (None, {"http": 80, "https": 443}[address.scheme])
    return f"{address.scheme}://{host}{'' if is_usual else f':{address.port}'}"


def secret_key(home: Path) -> str:
    if key := os.environ.get("BLINDGRADE_SECRET_KEY"):
        return key
    path = home / "secret-key"
    if not path.exists():
        # Linked into place, so that processes which start together agree on one whole key.
        draft = home / f"secret-key.{os.getpid()}"
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(50))
        try:
            os.link(draft, path)
        except FileExistsError:
            pass
        except OSError:
            draft.replace(path)  # a file system without hard links
        draft.unlink(missing_ok=True)
    return path.read_text().strip()


def _platform_folder(name: str) -> Path:
    return platformdirs.user_data_path(name, appauthor=False)
