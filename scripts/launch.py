"""Set up, then hand over to the checks or to `blindgrade`."""

import os
import sys

from scripts import checks, packages, programs, uv, virtualenv
from scripts.console import SetupError, say


def main(words: list[str]) -> int:
    try:
        return _launch(words)
    except (SetupError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        say("")
        return 130


def _launch(words: list[str]) -> int:
    if sys.platform == "win32":
        raise SetupError("On Windows, run Blindgrade inside WSL.")
    testing = words[:1] == ["test"]
    virtualenv.sync(uv=uv.find_or_fetch(root=virtualenv.ROOT), with_dev_tools=testing)
    if testing:
        return checks.run_all(words[1:], meanwhile=_require_programs_for_tests)
    only_asking = not words or {"-h", "--help", "--version"}.intersection(words)
    if not (only_asking or _provide_programs(for_tests=False)):
        say("Going on without. Some files may get no preview, or look wrong in it.")
    # The command takes this process's place, so Ctrl-C and other signals go straight to it.
    command = virtualenv.BIN / "blindgrade"
    os.execv(command, [str(command), *words])


def _require_programs_for_tests() -> None:
    if not _provide_programs(for_tests=True):
        raise SetupError("The tests need these. Install them, then run ./run test again.")


def _provide_programs(*, for_tests: bool) -> bool:
    missing = programs.missing(for_tests=for_tests)
    return not missing or packages.install(programs=missing, machine=packages.this_machine())
