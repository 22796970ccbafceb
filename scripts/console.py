"""Set-up talks on standard error only, and leaves standard input and output to `blindgrade`."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path


class SetupError(Exception):
    """Set-up cannot go on. The message names the cause and how to mend it."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def agrees(question: str) -> bool:
    """Ask at the terminal. With nobody there, the answer is no."""
    if not (os.isatty(0) and os.isatty(2)):
        return False
    print(f"{question} [Y/n] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    return bool(answer) and answer.strip().lower() in ("", "y", "yes")


def succeeds(command: Sequence[str | Path], *, env: Mapping[str, str] | None = None) -> bool:
    """Run a step of the set-up where the user can watch it."""
    # sudo and Homebrew read passwords from the terminal itself, not from standard input.
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=2, env=env).returncode == 0
    except OSError as error:
        say(f"Could not start {command[0]}: {error.strerror}.")
        return False


def output_of(command: Sequence[str | Path], *, env: Mapping[str, str] | None = None) -> str | None:
    """What a command prints, or None if it fails or is not there."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=env)
    except OSError:
        return None
    return done.stdout.decode(errors="replace") if done.returncode == 0 else None
