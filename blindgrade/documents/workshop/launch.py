"""The command that starts a workshop, and all that it may see."""

import shutil
import site
import sys
from collections.abc import Mapping
from pathlib import Path

import blindgrade
from blindgrade import sandbox
from blindgrade.documents.office.installation import libreoffice_program, needed_files

MEMORY_BYTES = 8 << 30
_LIBRARY = Path(blindgrade.__file__).parent
_ENVIRONMENT = {"LANG": "C.UTF-8", "TZ": "UTC", "MALLOC_ARENA_MAX": "2", "OMP_NUM_THREADS": "1"}
_START = (
    "import sys; sys.path += sys.argv[2:];"
    "from blindgrade.documents.workshop.server import main; main(int(sys.argv[1]))"
)


def find_programs() -> dict[str, Path]:
    """The converters that are installed, by name."""
    found = {name: shutil.which(name) for name in ("ffmpeg", "ffprobe")}
    programs = {**found, "soffice": libreoffice_program()}
    return {name: Path(path).resolve() for name, path in programs.items() if path}


def launch_line(
    folder: Path, programs: Mapping[str, Path]
) -> tuple[list[str], dict[str, str], Path]:
    """The command, its environment, and the name that `folder` has inside."""
    (folder / "programs").mkdir()
    (folder / "programs").chmod(0o755)
    for name, program in programs.items():
        (folder / "programs" / name).symlink_to(program)

    confined = not sandbox.why_unavailable()
    inside = Path("/tmp") if confined else folder
    python, python_files = sandbox.interpreter()
    packages = _package_folders()
    paths = [*packages, Path("/library") if confined else _LIBRARY.parent]
    command = [str(python), "-S", "-P", "-B", "-c", _START, str(MEMORY_BYTES), *map(str, paths)]
    environment = {
        **_ENVIRONMENT,
        **dict.fromkeys(("HOME", "TMPDIR"), str(inside)),
        "OFFICE_HOME": str(inside / "office"),
        "PATH": str(inside / "programs"),
        "PYTHONHASHSEED": "0",
    }
    if not confined:
        return command, environment, inside
    line = sandbox.confine(
        # The sandbox finds its own tools on the usual PATH.
        ["env", f"PATH={environment.pop('PATH')}", *command],
        limits=sandbox.Limits(memory_bytes=MEMORY_BYTES),
        readable=[*python_files, *packages, *_program_files(programs)],
        files={"/library/blindgrade": _LIBRARY},
        scratch=folder,
        environment=environment,
    )
    return line, {}, inside


def _package_folders() -> list[Path]:
    """Where the installed packages are. The rest of sys.path may hold the application's files."""
    known = {*site.getsitepackages(), site.getusersitepackages()}
    names = {"site-packages", "dist-packages"}
    return [Path(entry) for entry in sys.path if entry in known or Path(entry).name in names]


def _program_files(programs: Mapping[str, Path]) -> list[Path]:
    files = []
    for name, program in programs.items():
        if name == "soffice":
            files += needed_files(program)
        else:
            files += [program, program.parent.with_name("lib")]
    return files
