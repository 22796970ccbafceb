"""The project's own Python environment, kept in step with uv.lock."""

import os
import sys
from pathlib import Path

from scripts.console import SetupError, output_of, say, succeeds

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / "bin"
PYTHON = BIN / "python"


def sync(*, uv: Path, with_dev_tools: bool) -> None:
    """Install what uv.lock lists and .venv lacks. Remove nothing."""
    # uv would replace an environment that was made with another interpreter.
    python = PYTHON if PYTHON.exists() else sys.executable
    command: list[str | Path] = [uv, "sync", "--frozen", "--inexact", "--project", ROOT]
    command += ["--python", python, *(["--group", "dev"] if with_dev_tools else ["--no-dev"])]
    env = {**os.environ, "UV_PROJECT_ENVIRONMENT": str(VENV)}
    env.pop("VIRTUAL_ENV", None)
    if PYTHON.exists() and output_of([*command, "--check"], env=env) is not None:
        return
    say(f"Installing Blindgrade's Python packages into {VENV}")
    if not succeeds(command, env=env):
        raise SetupError("The Python packages could not be installed. The cause is shown above.")
