"""`./run test`: every check, then the tests."""

import os
import subprocess
from pathlib import Path

from scripts.console import say
from scripts.virtualenv import BIN, ROOT

CHECKS = {
    "lint": "ruff check . run",
    "format": "ruff format --check . run",
    "types": "mypy",
    "imports": "lint-imports",
    "migrations": "python -m django makemigrations --check --dry-run",
}
ON_EVERY_CORE = ["--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]


def run_all(pytest_arguments: list[str]) -> int:
    """Run them all even if one fails, so that one run shows everything there is to mend."""
    failed = [name for name, line in CHECKS.items() if not _passes(name, line.split(), ROOT)]
    # Paths given to pytest are relative to where they were typed.
    inside = pytest_arguments and Path.cwd().is_relative_to(ROOT)
    command = ["pytest", *(pytest_arguments or ON_EVERY_CORE)]
    if not _passes("tests", command, Path.cwd() if inside else ROOT):
        failed.append("tests")
    say(f"\nFailed: {', '.join(failed)}." if failed else "\nEverything passed.")
    return 1 if failed else 0


def _passes(name: str, command: list[str], folder: Path) -> bool:
    say(f"\n== {name}: {' '.join(command)}")
    env = {
        **os.environ,
        "PATH": os.pathsep.join([str(BIN), *os.get_exec_path()]),
        # These settings use a throw-away data folder, never the user's own.
        "DJANGO_SETTINGS_MODULE": "tests.settings",
    }
    return subprocess.run([BIN / command[0], *command[1:]], cwd=folder, env=env).returncode == 0
