"""Trying the sandbox, to learn whether it runs here and what is in it."""

import json
import shlex
import shutil
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from blindgrade import disks
from blindgrade.sandbox.box import Sandbox
from blindgrade.sandbox.errors import SandboxError
from blindgrade.sandbox.furnishing import WORK
from blindgrade.sandbox.limits import WorkLimits

SECONDS_BEFORE_RETRYING = 30
LIBRARIES = {
    "python-docx": "docx",
    "python-pptx": "pptx",
    "openpyxl": "openpyxl",
    "XlsxWriter": "xlsxwriter",
    "reportlab": "reportlab",
    "pypdf": "pypdf",
    "pypdfium2": "pypdfium2",
    "pikepdf": "pikepdf",
    "pandas": "pandas",
    "numpy": "numpy",
    "scipy": "scipy",
    "matplotlib": "matplotlib",
    "Pillow": "PIL",
    "lxml": "lxml",
}
PROGRAMS = ("soffice", "ffmpeg", "ffprobe")
EXTRA_PROGRAMS = ("pdftotext", "pdftoppm", "pandoc", "tesseract", "dot", "zip", "unzip", "jq")
_SURVEY = """
import importlib.util, json, platform, shutil, sys
modules, programs = json.loads(sys.argv[1])
specs = {name: importlib.util.find_spec(module) for name, module in modules.items()}
libraries = [name for name, spec in specs.items() if spec and spec.origin]
programs = [name for name in programs if shutil.which(name)]
print(json.dumps([platform.python_version(), libraries, programs]))
"""
_DOCKER = (
    "In Docker, start the worker with --security-opt seccomp=unconfined "
    "--security-opt apparmor=unconfined --security-opt systempaths=unconfined, "
    "as a user other than root."
)
_APPARMOR = (
    "AppArmor restricts user namespaces here, as on Ubuntu 24.04. Allow bubblewrap's with: "
    "sudo apt-get install apparmor-profiles && sudo install -m 644 "
    "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && "
    "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"
)


@dataclass(frozen=True)
class _Survey:
    fault: str | None = None
    python: str = ""
    libraries: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()


class _Remembered:
    """A success is kept. A failure is tried again after a while, since it may have been mended."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._survey: _Survey | None = None
        self._retry_at = 0.0

    def survey(self) -> _Survey:
        with self._lock:
            if not self._survey or (self._survey.fault and time.monotonic() >= self._retry_at):
                self._survey = _try_it()
                pause = 0 if lacks_room() else SECONDS_BEFORE_RETRYING
                self._retry_at = time.monotonic() + pause
            return self._survey


_remembered = _Remembered()


def why_no_sandbox() -> str | None:
    """Why a model's code cannot run on this machine and how to mend that, or None when it can."""
    return _remembered.survey().fault


def lacks_room() -> bool:
    """Whether a full disk is what keeps the sandbox from being tried."""
    try:
        return disks.is_full(Path(tempfile.gettempdir()))
    except FileNotFoundError:  # it found no folder in which it could write
        return True


def missing_from_sandbox() -> list[str]:
    """The libraries and programs that a model should find inside and will not."""
    found = _remembered.survey()
    return [
        name for name in (*LIBRARIES, *PROGRAMS) if name not in found.libraries + found.programs
    ]


def describe_sandbox() -> str:
    """A paragraph for a system prompt. It names only what was found inside."""
    found = _remembered.survey()
    if found.fault:
        raise SandboxError(found.fault)
    sentences = [
        f"Commands run in bash on Linux, each in a new shell that starts in {WORK}.",
        "Files there and in /tmp last from one command to the next; "
        "variables and background processes do not.",
        "There is no network, and nothing can be installed.",
        f"`python` is Python {found.python}, with {', '.join(found.libraries) or 'no libraries'}.",
    ]
    if others := [name for name in found.programs if name != "soffice"]:
        sentences.append(f"Programs include {', '.join(others)}.")
    if "soffice" in found.programs:
        sentences.append(
            "LibreOffice converts documents and calculates formulas, "
            "as in `soffice --headless --convert-to pdf --outdir /tmp FILE`."
        )
    return " ".join(sentences)


def _try_it() -> _Survey:
    if sys.platform != "linux":
        return _Survey(
            "The sandbox needs bubblewrap, which exists only for Linux. Run the worker on Linux: "
            "in Docker or a virtual machine on macOS, or in WSL 2 on Windows."
        )
    if not shutil.which("bwrap"):
        return _Survey(
            "The sandbox needs bubblewrap, which is not installed. "
            "Install it with: sudo apt-get install bubblewrap"
        )
    try:
        with Sandbox(WorkLimits(command_seconds=60)) as box:
            wanted = json.dumps([LIBRARIES, PROGRAMS + EXTRA_PROGRAMS])
            output = box.run(shlex.join(["python", "-c", _SURVEY, wanted]))
    except SandboxError as error:
        return _Survey(f"{str(error).rstrip('.')}. {_advice(str(error))}")
    try:
        python, libraries, programs = json.loads(output.text.splitlines()[-1])
    except (ValueError, IndexError):
        last_words = output.text.strip()[-300:] or "it printed nothing"
        return _Survey(
            f"Python does not run in the sandbox: {last_words}. "
            f"Every user must be able to read {sys.base_prefix} and the installed packages."
        )
    return _Survey(None, python, tuple(libraries), tuple(programs))


def _advice(complaint: str) -> str:
    if "Unknown option" in complaint:
        return "Install a newer bubblewrap."
    if "execvp" in complaint or "failed to execute" in complaint:
        return "Install what it needs with: sudo apt-get install bash util-linux"
    if "bwrap:" not in complaint:
        return "Check that the temporary folder is writable and that the disk has room."
    if _in_container():
        return _DOCKER
    if _kernel_setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
        return _APPARMOR
    for name, wanted in (
        ("kernel/unprivileged_userns_clone", 1),
        ("user/max_user_namespaces", 15000),
    ):
        if _kernel_setting(name) == "0":
            return f"Allow user namespaces with: sudo sysctl {name.replace('/', '.')}={wanted}"
    return f"It needs user namespaces, which a container can forbid. {_DOCKER}"


def _in_container() -> bool:
    return Path("/.dockerenv").exists() or Path("/run/.containerenv").exists()


def _kernel_setting(name: str) -> str | None:
    with suppress(OSError):
        return Path("/proc/sys", name).read_text().strip()
    return None
