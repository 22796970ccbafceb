"""Find uv, or unpack the release that uv.lock pins. That takes neither pip nor venv."""

import hashlib
import http.client
import io
import os
import platform
import re
import shutil
import ssl
import sys
import tomllib
import urllib.request
import zipfile
from pathlib import Path

from scripts.console import SetupError, output_of, say

OLDEST_UV = (0, 8)
BY_HAND = "Install uv yourself, with `pipx install uv` or `brew install uv`, and try again."
MACOS_CERTIFICATES = Path("/etc/ssl/cert.pem")


def find_or_fetch(*, root: Path) -> Path:
    own = root / ".tools" / "uv"
    for candidate in (own, shutil.which("uv")):
        if candidate and _version(candidate) >= OLDEST_UV:
            return Path(candidate)
    url, digest = locked_wheel(root / "uv.lock", system=sys.platform, machine=platform.machine())
    say(f"Downloading uv, the Python package installer, into {own.parent}")
    wheel = _download(url)
    if f"sha256:{hashlib.sha256(wheel).hexdigest()}" != digest:
        raise SetupError(f"The download of uv does not match its hash in uv.lock. {BY_HAND}")
    _unpack(wheel, to=own)
    return own


def locked_wheel(lock: Path, *, system: str, machine: str) -> tuple[str, str]:
    """The address and hash of uv's wheel for a platform."""
    # The musl builds are static, so they run on any Linux.
    family = {"linux": "musllinux", "darwin": "macosx"}.get(system, system)
    tag = re.compile(rf"{family}_\d+_\d+_{re.escape(machine)}\.")
    for package in tomllib.loads(lock.read_text(encoding="utf-8"))["package"]:
        for wheel in package["wheels"] if package["name"] == "uv" else ():
            if tag.search(wheel["url"]):
                return wheel["url"], wheel["hash"]
    raise SetupError(f"There is no ready-made uv for {system} on {machine}. {BY_HAND}")


def _version(uv: str | Path) -> tuple[int, ...]:
    found = re.match(r"uv (\d+)\.(\d+)", output_of([uv, "--version"]) or "")
    return tuple(map(int, found.groups())) if found else ()


def _download(url: str) -> bytes:
    context = ssl.create_default_context()
    # The macOS installer of Python leaves it with no certificates of its own.
    if sys.platform == "darwin" and MACOS_CERTIFICATES.is_file():
        context.load_verify_locations(MACOS_CERTIFICATES)
    try:
        with urllib.request.urlopen(url, timeout=120, context=context) as response:
            return bytes(response.read())
    except (OSError, http.client.HTTPException) as error:
        raise SetupError(f"Could not download uv: {error}. {BY_HAND}") from error


def _unpack(wheel: bytes, *, to: Path) -> None:
    to.parent.mkdir(exist_ok=True)
    partial = to.with_suffix(f".{os.getpid()}")
    with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
        [name] = (name for name in archive.namelist() if name.endswith(".data/scripts/uv"))
        partial.write_bytes(archive.read(name))
    partial.chmod(0o755)
    partial.replace(to)
