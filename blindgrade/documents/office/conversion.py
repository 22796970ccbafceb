import atexit
import os
import threading
from pathlib import Path
from typing import Any

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.office import profile
from blindgrade.documents.office.carryover import carries_state
from blindgrade.documents.office.helper import STEM
from blindgrade.documents.office.installation import find_libreoffice
from blindgrade.documents.office.process import HelperProcess

TIME_LIMIT_SECONDS = 300.0
IDLE_SECONDS = 60.0
# LibreOffice's memory grows a little with every file.
CONVERSIONS_PER_HELPER = 200


def convert(
    source: Path, target: Path, *, filter: str, options: str = "", recalculate: bool = False
) -> list[Path]:
    """Export `source` with one of LibreOffice's filters, and return the files written, by name.

    A CSV export of every sheet writes `<target's stem>-<sheet>.csv` beside `target`.
    """
    request = {
        "source_suffix": source.suffix,
        "target_suffix": target.suffix,
        "filter": filter,
        "options": options,
        "recalculate": recalculate,
        "fonts": profile.font_aliases(),
        "settings": profile.settings(recalculate=recalculate),
        "kit_settings": profile.settings(recalculate=False),
        "warm": not carries_state(source),
    }
    files = _converter.convert(request, source.read_bytes())
    target.parent.mkdir(parents=True, exist_ok=True)
    written = []
    for name in sorted(files):
        path = target.with_name(target.stem + Path(name).name.removeprefix(STEM))
        path.write_bytes(files[name])
        written.append(path)
    return written


class Converter:
    """This process's one helper, started on demand and ended when idle."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._helper: HelperProcess | None = None
        self._idle: threading.Timer | None = None

    def convert(self, request: dict[str, Any], source: bytes) -> dict[str, bytes]:
        with self._lock:
            try:
                files, was_warm = self._attempt(request, source)
                if was_warm and not files:
                    # Only a fresh LibreOffice may call a file broken.
                    self.stop()
                    files, _ = self._attempt({**request, "warm": False}, source)
            except TimeoutError:
                raise DocumentError(
                    f"LibreOffice did not finish the file within {TIME_LIMIT_SECONDS:g} seconds."
                ) from None
            finally:
                self._stop_when_idle()
        if not files:
            raise DocumentError(
                "LibreOffice could not open the file. It may be damaged, or need a password."
            )
        return files

    def _attempt(self, request: dict[str, Any], source: bytes) -> tuple[dict[str, bytes], bool]:
        helper = self._helper
        if not helper or not helper.is_running or helper.conversions >= CONVERSIONS_PER_HELPER:
            self.stop()
            helper = self._helper = HelperProcess(find_libreoffice())
        try:
            reply, files = helper.ask(request, source, seconds=TIME_LIMIT_SECONDS)
        except EOFError:
            self.stop()
            return {}, request["warm"]
        except BaseException:
            # After an interruption, the reply still to come would pass for the next file's.
            self.stop()
            raise
        return files, reply["warm"]

    def _stop_when_idle(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._idle = threading.Timer(IDLE_SECONDS, self._stop_unless_used)
        self._idle.daemon = True
        self._idle.start()

    def _stop_unless_used(self) -> None:
        with self._lock:
            if self._idle is threading.current_thread():
                self.stop()

    def stop(self) -> None:
        helper, self._helper = self._helper, None
        if helper:
            helper.stop()

    def forget(self) -> None:
        """A forked child must neither talk to its parent's helper nor keep it alive."""
        if self._helper:
            self._helper.hang_up()
        self._lock, self._helper, self._idle = threading.RLock(), None, None


_converter = Converter()
atexit.register(_converter.stop)
os.register_at_fork(after_in_child=_converter.forget)
