"""What a model's commands see: the programs, the libraries, and nothing of the application's."""

import os
import shlex
import shutil
import site
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import platformdirs

from blindgrade.sandbox.bubblewrap import SEARCH_PATH, SYSTEM, Limits, confine, interpreter
from blindgrade.sandbox.limits import WorkLimits
from blindgrade.sandbox.premises import Premises

WORK = "/workspace"
KIT = "/sandbox"
_SCRIPTS = Path(__file__).with_name("inside")
_SETTINGS = (
    "/etc/fonts",
    "/etc/libreoffice",
    "/var/cache/fontconfig",
    "/var/lib/libreoffice",
    "/var/spool/libreoffice",
)
# Where a machine's own settings and applications are often put. Office work needs neither.
_PRIVATE_IN_USR = ("/usr/local/etc", "/usr/local/src", "/usr/src")
_ENVIRONMENT = {
    "PATH": f"{KIT}/bin:{SEARCH_PATH}",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "MPLBACKEND": "Agg",
    # Output arrives in order, and is not lost when a limit ends the command.
    "PYTHONUNBUFFERED": "1",
    # No __pycache__ among the deliverables.
    "PYTHONDONTWRITEBYTECODE": "1",
    # Threads and their arenas use up the limits on processes and address space.
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
}


def furnish(premises: Premises, limits: WorkLimits, hidden: Iterable[Path]) -> list[str]:
    """Make the kit, and return the command line that runs whatever is added to its end."""
    programs = _programs()
    _make_kit(premises, programs)
    shown = {str(path): path for path in _needed_by(programs)}
    shown |= {f"/packages/{n}": folder for n, folder in enumerate(_package_folders())}
    private = [*hidden, premises.root.parent, *_private_folders()]
    # Unlike Path.is_dir, this does not raise for a folder that we may not enter.
    secrets = frozenset(path.resolve() for path in private if os.path.isdir(path))  # noqa: PTH112
    return confine(
        [],
        limits=Limits(limits.memory_bytes, processes=limits.processes),
        files={"/etc/passwd": premises.kit / "passwd", KIT: premises.kit},
        scratch=premises.tmp,
        environment=_ENVIRONMENT,
        user=premises.user,
        wait_for_all=True,
        options=[
            *_mounts(tuple(shown.items()), secrets),
            *("--symlink", f"{KIT}/group", "/etc/group"),
            *("--symlink", f"{KIT}/hosts", "/etc/hosts"),
            *("--bind", str(premises.work), WORK),
            # Python's multiprocessing needs it. On the disk, it is measured with the rest.
            *("--bind", str(premises.tmp), "/dev/shm"),
            # Or the first process could be rewritten through /proc/1/mem.
            *("--remount-ro", "/proc"),
        ],
    )


def _make_kit(premises: Premises, programs: Mapping[str, Path]) -> None:
    """A virtual environment over the application's packages, and the other programs."""
    kit, user, python = premises.kit, premises.user, interpreter()[0]
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(kit)}))
    packages.mkdir(parents=True)
    (kit / "bin").mkdir()
    texts = {
        kit / "pyvenv.cfg": f"home = {python.parent}\ninclude-system-site-packages = false\n",
        # Named here, a folder's own .pth files are not run. One may lead to the checkout.
        packages / "app.pth": "".join(f"/packages/{n}\n" for n in range(len(_package_folders()))),
        kit / "passwd": f"user:x:{user}:{user}::/tmp:/bin/bash\n",
        kit / "group": f"user:x:{user}:\n",
        kit / "hosts": "127.0.0.1 localhost\n",
        kit / "picture.py": (_SCRIPTS / "picture.py").read_text(),
        kit / "bin/pip": f"#!{KIT}/bin/python\n" + (_SCRIPTS / "pip.py").read_text(),
        kit / "command": "",
    }
    links = {"python": python, "python3": python, "pip3": Path("pip"), **programs}
    if soffice := links.pop("soffice", None):
        launcher = (_SCRIPTS / "soffice.sh").read_text()
        texts[kit / "bin/soffice"] = launcher.replace("@PROGRAM@", shlex.quote(str(soffice)))
        links["libreoffice"] = Path("soffice")
    for path, text in texts.items():
        path.write_text(text)
    # The worker's umask must not shut the sandbox's user out.
    for path in (kit, *kit.rglob("*")):
        path.chmod(0o755)
    for name, target in links.items():
        (kit / "bin" / name).symlink_to(target)


def _programs() -> dict[str, Path]:
    found = {name: shutil.which(name) for name in ("soffice", "ffmpeg", "ffprobe")}
    return {name: Path(path).resolve() for name, path in found.items() if path}


def _needed_by(programs: Mapping[str, Path]) -> list[Path]:
    needed = [*interpreter()[1], *map(Path, _SETTINGS)]
    for name, program in programs.items():
        if name != "soffice":
            needed += [program, program.parent.with_name("lib")]
        else:
            needed += [program.parent.parent if program.parent.name == "program" else program]
    return needed


@cache
def _package_folders() -> list[Path]:
    known = {*site.getsitepackages(), site.getusersitepackages()}
    names = {"site-packages", "dist-packages"}
    entries = [Path(entry) for entry in sys.path if entry in known or Path(entry).name in names]
    return list(dict.fromkeys(entry.resolve() for entry in entries if entry.is_dir()))


def _private_folders() -> list[Path]:
    folders = [Path(os.environ.get("BLINDGRADE_HOME") or platformdirs.user_data_dir("blindgrade"))]
    if (checkout := Path(__file__).resolve().parents[2]) not in _package_folders():
        folders.append(checkout)
    with suppress(RuntimeError):
        folders = [folder.expanduser() for folder in (*folders, Path("~"))]
    return [*folders, *map(Path, _PRIVATE_IN_USR)]


@lru_cache(maxsize=8)
def _mounts(shown: tuple[tuple[str, Path], ...], secrets: frozenset[Path]) -> list[str]:
    """Options that add `shown` to the system's folders, and cover the secrets within either."""
    system = {name: Path(name) for name in SYSTEM}
    sources = {Path(name): path.resolve() for name, path in {**system, **dict(shown)}.items()}
    # Some service accounts have /bin for a home.
    secrets = secrets - set(sources.values())
    covers = {
        inside / secret.relative_to(source)
        for inside, source in sources.items()
        for secret in secrets
        if secret.is_relative_to(source)
    }
    visible = {Path(name): True for name in SYSTEM}
    options: list[str] = []
    covered: list[str] = []
    # From the top down, since an interpreter may lie in a hidden checkout that lies in /usr.
    for inside in sorted(
        {*covers, *map(Path, dict(shown))}, key=lambda path: (len(path.parts), path)
    ):
        in_sight = next((visible[above] for above in inside.parents if above in visible), False)
        if inside in covers:
            if in_sight:
                options += ["--tmpfs", str(inside)]
                covered += ["--remount-ro", str(inside)]
            visible[inside] = False
        elif not in_sight:
            for above in reversed(inside.parents[:-1]):
                options += ["--dir", str(above)]
            options += ["--ro-bind-try", str(sources[inside]), str(inside)]
            visible[inside] = True
    return [*options, *covered]
