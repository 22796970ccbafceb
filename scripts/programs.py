"""The programs and fonts that Blindgrade and its tests need, and which of them are missing."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from scripts.console import output_of
from scripts.virtualenv import PYTHON


@dataclass(frozen=True)
class Program:
    """Something to install, with its packages' names. `service` is what apt starts unasked."""

    name: str
    apt: str = ""
    formula: str = ""
    cask: str = ""
    service: str = ""


LIBREOFFICE = Program(
    "LibreOffice",
    "libreoffice-writer libreoffice-calc libreoffice-impress libreoffice-math",
    cask="libreoffice",
)
BUBBLEWRAP = Program("bubblewrap", "bubblewrap")
FFMPEG = Program("ffmpeg", "ffmpeg", formula="ffmpeg")
FONTCONFIG = Program("fontconfig", "fontconfig", formula="fontconfig")
FONTS_BY_FAMILY = {
    "Carlito": Program("Carlito font", "fonts-crosextra-carlito", cask="font-carlito"),
    "Caladea": Program("Caladea font", "fonts-crosextra-caladea", cask="font-caladea"),
    "Liberation Sans": Program("Liberation fonts", "fonts-liberation", cask="font-liberation"),
    "DejaVu Sans": Program("DejaVu fonts", "fonts-dejavu-core", cask="font-dejavu"),
    "Noto Sans": Program("Noto fonts", "fonts-noto-core", cask="font-noto-sans"),
    "Noto Sans CJK JP": Program("Noto CJK fonts", "fonts-noto-cjk", cask="font-noto-sans-cjk"),
    # LibreOffice before 7.5 draws emoji only from a font without colour.
    **({"Symbola": Program("Symbola font", "fonts-symbola")} if sys.platform == "linux" else {}),
    "Noto Color Emoji": Program(
        "Noto emoji", "fonts-noto-color-emoji", cask="font-noto-color-emoji"
    ),
}
# The shell has no browser window to build, and opens a page in a third of the time.
CHROMIUM = Program("Chromium", "chromium-headless-shell")
EXIFTOOL = Program("exiftool", "libimage-exiftool-perl", formula="exiftool")
UNZIP = Program("unzip", "unzip", formula="unzip")
POSTGRESQL = Program("PostgreSQL", "postgresql", formula="postgresql@17", service="postgresql")
REDIS = Program("Redis", "redis-server", formula="redis", service="redis-server")

MACOS_SOFFICE = "/Applications/LibreOffice.app/Contents/MacOS/soffice"
CHROMIUM_NAMES = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
# Debian and Homebrew both keep the server off the PATH.
POSTGRESQL_SERVERS = (
    "usr/lib/postgresql/*/bin/postgres",
    "opt/homebrew/opt/postgresql*/bin/postgres",
    "usr/local/opt/postgresql*/bin/postgres",
)
PRINT_PLAYWRIGHTS_CHROMIUM = """
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    print(playwright.chromium.executable_path)
"""


def missing(*, for_tests: bool) -> list[Program]:
    families = (output_of(["fc-list", "--format", "%{family[0]}\n"]) or "").splitlines()
    present: dict[Program, object] = {
        LIBREOFFICE: _has_libreoffice(),
        BUBBLEWRAP: sys.platform != "linux" or shutil.which("bwrap"),
        FFMPEG: shutil.which("ffmpeg"),
        FONTCONFIG: shutil.which("fc-list"),
        **{font: family in families for family, font in FONTS_BY_FAMILY.items()},
    }
    if for_tests:
        present[CHROMIUM] = system_chromium() or _has_playwrights_chromium()
        present[EXIFTOOL] = shutil.which("exiftool")
        present[UNZIP] = shutil.which("unzip")
        present[POSTGRESQL] = postgresql_server()
        present[REDIS] = shutil.which("redis-server")
    return [program for program, found in present.items() if not found]


def postgresql_server() -> Path | None:
    if found := shutil.which("postgres"):
        return Path(found)
    return next((path for pattern in POSTGRESQL_SERVERS for path in Path("/").glob(pattern)), None)


def system_chromium() -> Path | None:
    """An installed Chromium: not a snap, which cannot see the tests' files, nor its stub."""
    for found in map(Path, filter(None, map(shutil.which, CHROMIUM_NAMES))):
        with found.open("rb") as program:
            if found.resolve().name != "snap" and b"/snap/bin/" not in program.read(8192):
                return found
    return None


def _has_playwrights_chromium() -> bool:
    path = output_of([PYTHON, "-c", PRINT_PLAYWRIGHTS_CHROMIUM])
    return path is not None and Path(path.strip()).is_file()


def _has_libreoffice() -> bool:
    soffice = shutil.which("soffice") or shutil.which(MACOS_SOFFICE)
    if not soffice:
        return False
    # Only the layout with a program/ folder comes in parts; a bundle or a wrapper has them all.
    folder = Path(soffice).resolve().parent
    parts = ("swriter", "scalc", "simpress", "smath")
    return folder.name != "program" or all((folder / part).exists() for part in parts)
