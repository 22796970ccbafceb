"""Install missing programs with apt or Homebrew, with the user's consent."""

import os
import platform
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scripts.console import agrees, say, succeeds
from scripts.programs import CHROMIUM, Program
from scripts.virtualenv import PYTHON

Command = list[str]
PLAYWRIGHT_INSTALL = [str(PYTHON), "-m", "playwright", "install"]


@dataclass(frozen=True)
class Machine:
    manager: Literal["apt", "brew"]
    has_manager: bool = True
    root: bool = False
    ubuntu: bool = False
    systemd: bool = False


def this_machine() -> Machine:
    root = os.geteuid() == 0
    if sys.platform == "darwin":
        return Machine("brew", has_manager=bool(shutil.which("brew")), root=root)
    return Machine(
        "apt",
        has_manager=bool(shutil.which("apt-get")),
        root=root,
        ubuntu=_is_ubuntu(),
        systemd=Path("/run/systemd/system").is_dir(),
    )


def install(*, programs: list[Program], machine: Machine) -> bool:
    """Show the commands and run them if allowed. Say whether they all ran well."""
    steps = commands(programs, machine)
    say(f"Not on this machine: {', '.join(program.name for program in programs)}.")
    if machine.has_manager:
        say("To install:")
    elif machine.manager == "brew":
        say("Install Homebrew, then:")
    else:
        say("Install them with your package manager. On Debian that would be:")
    for step in steps:
        say(f"  {shlex.join(step)}")
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    if not (machine.has_manager and (machine.root or in_ci or agrees("Run that now?"))):
        return False
    # One unreachable source fails `apt-get update`, though the others may have all that we need.
    return all(succeeds(step) or step[-1] == "update" for step in steps)


def commands(programs: list[Program], machine: Machine) -> list[Command]:
    # Ubuntu's Chromium is a snap, and Homebrew's is not signed: Playwright brings its own.
    from_playwright = CHROMIUM in programs and (machine.ubuntu or machine.manager == "brew")
    packaged = [program for program in programs if program != CHROMIUM or not from_playwright]
    steps = _brew(packaged) if machine.manager == "brew" else _apt(packaged, machine)
    if from_playwright:
        steps.append(
            [*PLAYWRIGHT_INSTALL, *(["--with-deps"] if machine.ubuntu else []), "chromium"]
        )
    return steps


def _apt(programs: list[Program], machine: Machine) -> list[Command]:
    packages = [package for program in programs for package in program.apt.split()]
    if not packages:
        return []
    apt_get = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    steps = [
        ["apt-get", "update"],
        [*apt_get, "install", "-y", "--no-install-recommends", *packages],
    ]
    # The tests start servers of their own, so those that came with the packages need not run.
    services = [program.service for program in programs if program.service]
    if services and machine.systemd:
        steps.append(["systemctl", "disable", "--now", *services])
    return steps if machine.root else [["sudo", *step] for step in steps]


def _brew(programs: list[Program]) -> list[Command]:
    names = {
        "--formula": [program.formula for program in programs if program.formula],
        "--cask": [program.cask for program in programs if program.cask],
    }
    return [["brew", "install", kind, *packages] for kind, packages in names.items() if packages]


def _is_ubuntu() -> bool:
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return False
    return "ubuntu" in (release["ID"], *release.get("ID_LIKE", "").split())
