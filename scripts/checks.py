"""`./run test`: every check, then the tests on SQLite and on PostgreSQL."""

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from scripts.console import say
from scripts.virtualenv import BIN, ROOT

CHECKS = {
    "lint": "ruff check . run",
    "format": "ruff format --check . run",
    "types": "mypy",
    "imports": "lint-imports",
    "migrations": "python -m django makemigrations --check --dry-run",
}
# One more than the cores, since many tests wait for a server or a browser.
PROCESSES = min((os.cpu_count() or 1) + 1, 4)
ON_EVERY_CORE = [f"--numprocesses={PROCESSES}", "--dist=worksteal"]
# Tests with no database would only repeat themselves, and browser tests are about the scripts.
SECOND_RUN = {
    "tests on PostgreSQL": "python -m tests.on_postgresql -q -p no:cacheprovider --numprocesses=2 "
    "--dist=worksteal -m 'database and not browser and not exhaustive'"
}


def run_all(pytest_arguments: list[str], *, meanwhile: Callable[[], None]) -> int:
    """Run them all even if one fails, so that one run shows everything there is to mend."""
    with _in_background(CHECKS) as failed:
        meanwhile()
    # Paths given to pytest are relative to where they were typed.
    inside = pytest_arguments and Path.cwd().is_relative_to(ROOT)
    command = ["pytest", *(pytest_arguments or ON_EVERY_CORE)]
    say(f"\n== tests: {' '.join(command)}")
    with (
        _in_background({} if pytest_arguments else SECOND_RUN) as failed_again,
        _start(command, Path.cwd() if inside else ROOT) as tests,
    ):
        if tests.wait():
            failed.append("tests")
    failed += failed_again
    say(f"\nFailed: {', '.join(failed)}." if failed else "\nEverything passed.")
    return 1 if failed else 0


@contextmanager
def _in_background(commands: dict[str, str]) -> Iterator[list[str]]:
    """What they print waits until the block ends. The list then names those that failed."""
    failed: list[str] = []
    with ExitStack() as stack:
        running = {}
        for name, line in commands.items():
            output = stack.enter_context(TemporaryFile("w+", errors="replace"))
            process = stack.enter_context(_start(shlex.split(line), ROOT, output))
            stack.callback(process.send_signal, signal.SIGINT)  # so that it stops its servers
            running[name] = process, output
        yield failed
        for name, (process, output) in running.items():
            say(f"\n== {name}: {commands[name]}")
            if process.wait():
                failed.append(name)
            output.seek(0)
            sys.stdout.write(output.read())
            sys.stdout.flush()


def _start(
    command: list[str], folder: Path, output: IO[str] | None = None
) -> subprocess.Popen[bytes]:
    env = {
        **os.environ,
        "PATH": os.pathsep.join([str(BIN), *os.get_exec_path()]),
        # These settings use a throw-away data folder, never the user's own.
        "DJANGO_SETTINGS_MODULE": "tests.settings",
    }
    words: list[str | Path] = [BIN / command[0], *command[1:]]
    return subprocess.Popen(words, cwd=folder, env=env, stdout=output, stderr=output)
