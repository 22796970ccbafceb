"""`./run test`: every check, then the tests."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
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


def run_all(pytest_arguments: list[str], *, meanwhile: Callable[[], None]) -> int:
    """Run them all even if one fails, so that one run shows everything there is to mend."""
    failed = _failed_checks(meanwhile)
    # Paths given to pytest are relative to where they were typed.
    inside = pytest_arguments and Path.cwd().is_relative_to(ROOT)
    command = ["pytest", *(pytest_arguments or ON_EVERY_CORE)]
    say(f"\n== tests: {' '.join(command)}")
    with _start(command, Path.cwd() if inside else ROOT) as tests:
        if tests.wait():
            failed.append("tests")
    say(f"\nFailed: {', '.join(failed)}." if failed else "\nEverything passed.")
    return 1 if failed else 0


def _failed_checks(meanwhile: Callable[[], None]) -> list[str]:
    """They run side by side, and what they print waits its turn."""
    with ExitStack() as stack:
        running = {}
        for name, line in CHECKS.items():
            output = stack.enter_context(TemporaryFile("w+", errors="replace"))
            check = stack.enter_context(_start(line.split(), ROOT, output))
            stack.callback(check.terminate)
            running[name] = check, output
        meanwhile()
        for name, (check, output) in running.items():
            say(f"\n== {name}: {CHECKS[name]}")
            check.wait()
            output.seek(0)
            sys.stdout.write(output.read())
            sys.stdout.flush()
    return [name for name, (check, _) in running.items() if check.returncode]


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
