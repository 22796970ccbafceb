import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

NOBODY = 65534
SEARCH_PATH = "/usr/local/bin:/usr/bin:/bin"
SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
)
# Some programs stop when their user has no name.
PASSWD = Path(__file__).with_name("passwd")


@dataclass(frozen=True)
class Limits:
    memory_bytes: int = 4 << 30
    """The address space of each process."""
    scratch_bytes: int = 2 << 30
    """The size of /tmp, which is the only place to write."""
    processes: int = 4096


def confine(
    command: Sequence[str],
    *,
    limits: Limits,
    readable: Iterable[Path] = (),
    files: Mapping[str, Path] | None = None,
    scratch: Path | None = None,
    environment: Mapping[str, str] | None = None,
    user: int = NOBODY,
    options: Sequence[str] = (),
    wait_for_all: bool = False,
) -> list[str]:
    """The command line that runs `command` with no network and a /tmp of its own.

    It sees the system's programs, `readable` where they are, and `files` under the paths given.
    Its /tmp is in memory, or else the folder `scratch`, whose size is not limited.
    `options` are bubblewrap's own, and apply after those mounts. With `wait_for_all`, it returns
    only once every process inside is gone, and leaves no zombie for the machine's init to reap.
    It dies with the *thread* that starts it. Start it with `env={}`: bubblewrap's own first
    process is visible inside.
    """
    line = [shutil.which("bwrap") or "bwrap", "--die-with-parent", "--new-session"]
    line += ["--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-cgroup-try"]
    line += ["--unshare-uts", "--hostname", "localhost", "--cap-drop", "ALL"]
    if os.geteuid() == 0:
        # Root ignores the process limit and may write to parts of /proc, so it steps down.
        line += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        step_down = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        command = [*step_down, "--inh-caps=-all", "--", *command]
    else:
        line += ["--unshare-user", "--uid", str(user), "--gid", str(user)]

    line += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
    if scratch:
        line += ["--bind", str(scratch), "/tmp"]
    else:
        line += ["--perms", "1777", "--size", str(limits.scratch_bytes), "--tmpfs", "/tmp"]
    mounts = {str(path): path for path in (*map(Path, SYSTEM), *readable)}
    line += _read_only({**mounts, "/etc/passwd": PASSWD, **(files or {})})
    line += [*options, "--remount-ro", "/", "--chdir", "/tmp", "--clearenv"]
    for name, value in {"PATH": SEARCH_PATH, "HOME": "/tmp", **(environment or {})}.items():
        line += ["--setenv", name, value]

    prlimit = ["prlimit", f"--as={limits.memory_bytes}", f"--nproc={limits.processes}", "--core=0"]
    if wait_for_all:
        # The shell stays as the first process. The kernel lets that one end only after the rest.
        return [*line, "--as-pid-1", "--", "sh", "-c", '"$@"; exit', "sh", *prlimit, "--", *command]
    return [*line, "--", *prlimit, "--", *command]


def _read_only(mounts: Mapping[str, Path]) -> list[str]:
    line: list[str] = []
    shown: list[Path] = []
    for name, outside in mounts.items():
        inside = Path(name)
        if not outside.exists() or any(inside.is_relative_to(folder) for folder in shown):
            continue
        # Left to itself, bubblewrap makes the folders above a mount private to their owner.
        for parent in reversed(inside.parents[:-1]):
            line += ["--dir", str(parent)]
        line += ["--ro-bind", str(outside), name]
        shown.append(inside)
    return line


def interpreter() -> tuple[Path, list[Path]]:
    """This Python, outside any virtual environment, and what must be readable to run it."""
    program = Path(sys.executable).resolve()
    prefix = Path(sys.base_prefix).resolve()
    return program, [program, prefix / "lib", prefix / sys.platlibdir]


@cache
def why_unavailable() -> str | None:
    """What keeps the sandbox from running on this machine, or None when it runs."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    try:
        trial = subprocess.run(
            confine(["true"], limits=Limits()),
            env={},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap did not start: {error}"
    return f"bubblewrap did not start: {trial.stderr.strip()}" if trial.returncode else None
