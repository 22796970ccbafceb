"""Servers on loopback, each stopped when its block ends."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg

from blindgrade.errors import Refusal
from scripts.programs import postgresql_server

PATIENCE_SECONDS = 900  # Label Studio's first start runs hundreds of migrations


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(
    command: Sequence[object], *, log: Path, is_ready: Callable[[], object], **options: Any
) -> Iterator[int]:
    """Yields the process's id once `is_ready` raises no error of connection."""
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), cwd=log.parent, stdout=output, stderr=output, **options
        )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            with suppress(OSError, psycopg.OperationalError):
                is_ready()
                break
            if process.poll() is not None or time.monotonic() > deadline:
                raise Refusal(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.02)
        yield process.pid
    finally:
        process.terminate()
        process.wait()


@contextmanager
def postgresql(folder: Path) -> Iterator[int]:
    """Yields its port. It has PostgreSQL's default settings, so every commit waits for the disk."""
    if not (program := postgresql_server()):
        raise Refusal("Install PostgreSQL, or choose --database sqlite.")
    program, port = program.resolve(), free_port()
    user: dict[str, Any] = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses root
    if not (folder / "data").exists():
        folder.mkdir(parents=True, exist_ok=True)
        if user:
            shutil.chown(folder, **user)
        create = [str(program.with_name("initdb")), "-D", "data", "-U", "speed", "-E", "UTF8"]
        subprocess.run([*create, "--locale=C"], cwd=folder, check=True, capture_output=True, **user)
    if address := _already_running(folder):
        yield address
        return
    command = [program, "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]

    def connect() -> None:
        psycopg.connect(_url(port, "postgres")).close()

    with running(command, log=folder / "server.log", is_ready=connect, **user):
        yield port


def _already_running(folder: Path) -> int | None:
    """Its port, if another benchmark has started it on this folder."""
    with suppress(OSError, IndexError, psycopg.OperationalError):
        port = int((folder / "data/postmaster.pid").read_text().splitlines()[3])
        psycopg.connect(_url(port, "postgres")).close()
        return port
    return None


def database_on(port: int, name: str) -> str:
    """Its URL. It is made if it is missing."""
    with psycopg.connect(_url(port, "postgres"), autocommit=True) as server:
        if not server.execute("SELECT FROM pg_database WHERE datname = %s", [name]).fetchall():
            server.execute(f'CREATE DATABASE "{name}"')
    return _url(port, name)


def _url(port: int, name: str) -> str:
    return f"postgres://speed@127.0.0.1:{port}/{name}"


def plain_environment(variables: Mapping[str, str]) -> dict[str, str]:
    """None of the caller's own settings, which could point at a real installation."""
    kept = ("PATH", "HOME", "LANG", "TMPDIR")
    return {name: os.environ[name] for name in kept if name in os.environ} | dict(variables)


def family_of(pid: int) -> list[int]:
    """A process and its descendants, from Linux's /proc."""
    family = [pid]
    for one in family:
        for children in Path(f"/proc/{one}/task").glob("*/children"):
            with suppress(OSError):
                family += map(int, children.read_text().split())
    return family


def cpu_seconds(pid: int) -> float:
    """Of a process and its descendants, those that have ended included."""
    ticks = 0
    for one in family_of(pid):
        with suppress(OSError):
            ticks += sum(
                map(int, Path(f"/proc/{one}/stat").read_text().rpartition(")")[2].split()[11:15])
            )
    return ticks / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid: int) -> float:
    """The most memory that the largest process of the family has held."""
    peaks = [0]
    for one in family_of(pid):
        with suppress(OSError, IndexError):
            peaks.append(int(Path(f"/proc/{one}/status").read_text().split("VmHWM:")[1].split()[0]))
    return max(peaks) * 1024 / 1e6
