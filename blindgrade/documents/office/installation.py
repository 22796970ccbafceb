import shutil
import sys
from pathlib import Path

from blindgrade.documents.errors import MachineFault

MACOS_PROGRAM = "/Applications/LibreOffice.app/Contents/MacOS/soffice"
PARTS = ("writer", "calc", "impress", "math")
SHARED_FILES = (
    "/etc/fonts",
    "/etc/libreoffice",
    "/var/cache/fontconfig",
    "/var/lib/libreoffice",
    "/var/spool/libreoffice",
)


class LibreOfficeMissing(MachineFault):
    """The message names the command that installs it."""


def libreoffice_program() -> str | None:
    return shutil.which("soffice") or shutil.which(MACOS_PROGRAM)


def find_libreoffice() -> Path:
    """The `soffice` program, in the folder that holds LibreOffice's libraries."""
    if found := libreoffice_program():
        return Path(found).resolve()
    command = (
        "brew install --cask libreoffice"
        if sys.platform == "darwin"
        else "sudo apt-get install " + " ".join(f"libreoffice-{part}" for part in PARTS)
    )
    raise LibreOfficeMissing(f"LibreOffice is not installed. Install it with: {command}")


def require_equations() -> None:
    """Only the layout with a program/ folder comes in parts."""
    folder = find_libreoffice().parent
    if folder.name == "program" and not (folder / "smath").exists():
        raise LibreOfficeMissing(
            "LibreOffice Math, which draws equations, is not installed. "
            "Install it with: sudo apt-get install libreoffice-math"
        )


def needed_files(soffice: Path) -> list[Path]:
    """What LibreOffice reads besides the system's programs."""
    # A launcher outside the installation says nothing about the folders around it.
    own = soffice.parent.parent if soffice.parent.name == "program" else soffice
    return [own, *map(Path, SHARED_FILES)]
