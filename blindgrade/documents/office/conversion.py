"""LibreOffice as a function. It confines nothing: its callers run inside a workshop."""

import atexit
import os
import shutil
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from blindgrade.documents.child_process import ChildProcess, DidNotStart
from blindgrade.documents.errors import DocumentError, MachineFault
from blindgrade.documents.office import helper, profile
from blindgrade.documents.office.carryover import carries_state
from blindgrade.documents.office.fonts import font_configuration
from blindgrade.documents.office.installation import find_libreoffice

TIME_LIMIT_SECONDS = 600.0
# LibreOffice's memory grows a little with every file.
CONVERSIONS_PER_HELPER = 200
ENVIRONMENT = {"LANG": "C.UTF-8", "TZ": "UTC", "MALLOC_ARENA_MAX": "2", "PATH": os.defpath}


def convert(
    source: Path, target: Path, *, filter: str, options: str = "", recalculate: bool = False
) -> list[Path]:
    """Export `source` with one of LibreOffice's filters, and return the files written, by name.

    A CSV export of every sheet writes `<target's stem>-<sheet>.csv` beside `target`.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    request = {
        "source": str(source.absolute()),
        "target": str(target.absolute()),
        "filter": filter,
        "options": options,
        "recalculate": recalculate,
        "fonts": font_configuration(find_libreoffice()),
        "settings": profile.settings(recalculate=recalculate),
        "kit_settings": profile.settings(recalculate=False),
        "warm": not carries_state(source),
    }
    return [target.with_name(Path(path).name) for path in _converter.convert(request)]


class Converter:
    """This process's one helper, started on demand."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._helper: ChildProcess | None = None
        self._home = ""

    def convert(self, request: dict[str, Any]) -> list[str]:
        with self._lock:
            try:
                written, was_warm = self._attempt(request)
                if was_warm and not written:
                    # Only a fresh LibreOffice may call a file broken.
                    self.stop()
                    written, _ = self._attempt({**request, "warm": False})
            except TimeoutError:
                raise MachineFault(
                    f"LibreOffice did not finish the file within {TIME_LIMIT_SECONDS:g} seconds."
                ) from None
        if not written:
            raise DocumentError(
                "LibreOffice could not open the file. It may be damaged, or need a password."
            )
        return written

    def _attempt(self, request: dict[str, Any]) -> tuple[list[str], bool]:
        child = self._helper
        if not child or not child.is_running or child.requests >= CONVERSIONS_PER_HELPER:
            self.stop()
            child = self._helper = self._start()
        try:
            reply = child.ask(request, seconds=TIME_LIMIT_SECONDS)
        except EOFError:
            self.stop()
            return [], request["warm"]
        except BaseException:
            # After an interruption, the reply still to come would pass for the next file's.
            self.stop()
            raise
        return reply["written"], reply["warm"]

    def _start(self) -> ChildProcess:
        soffice = find_libreoffice()
        # A workshop names the folder, so that a cell that shows its own path is the same each time.
        self._home = os.environ.get("OFFICE_HOME") or tempfile.mkdtemp(prefix="blindgrade-office-")
        command = [sys.executable, "-I", "-S", helper.__file__, str(soffice), self._home]
        environment = {**ENVIRONMENT, "HOME": self._home, "TMPDIR": self._home}
        try:
            return ChildProcess(command, environment=environment)
        except DidNotStart as error:
            raise MachineFault(f"LibreOffice could not be started: {error}") from None

    def stop(self) -> None:
        child, self._helper = self._helper, None
        if child:
            child.stop()
            shutil.rmtree(self._home, ignore_errors=True)

    def forget(self) -> None:
        """A forked child must neither talk to its parent's helper nor keep it alive."""
        if self._helper:
            self._helper.hang_up()
        self._lock, self._helper = threading.RLock(), None


_converter = Converter()
atexit.register(_converter.stop)
os.register_at_fork(after_in_child=_converter.forget)
