"""Child processes that end with their parent, however it ends."""

import contextlib
import os
import signal
import subprocess
import sys
import time

from blindgrade.errors import Refusal

GRACE_SECONDS = 8
_QUICK_END_SECONDS = 10
_MOST_QUICK_ENDS = 5


class Child:
    """Runs a role of `config.operations.child_main`."""

    def __init__(self, *arguments: str) -> None:
        self.arguments = arguments
        self._quick_ends = 0
        self.start()

    def start(self) -> None:
        self._started_at = time.monotonic()
        # -P keeps a stray tasks.py in the current folder from replacing our package.
        # A session of its own keeps Ctrl-C from hitting a conversion half-way.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "config.operations.child_main", *self.arguments],
            stdin=subprocess.PIPE,
            stdout=sys.__stderr__,
            start_new_session=True,
        )

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def restart_if_ended(self) -> None:
        if self.is_running:
            return
        self.stop()
        quick = time.monotonic() - self._started_at < _QUICK_END_SECONDS
        self._quick_ends = self._quick_ends + 1 if quick else 0
        if self._quick_ends == _MOST_QUICK_ENDS:
            raise Refusal(f"The {self.arguments[0]} process keeps stopping. Its errors are above.")
        self.start()

    def ask_to_stop(self) -> None:
        """The child watches this pipe, which also closes if the parent is killed."""
        assert self._process.stdin
        self._process.stdin.close()

    def terminate(self) -> None:
        self._process.terminate()

    def stop(self) -> None:
        self.ask_to_stop()
        try:
            self._process.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            pass  # a job cut short here is run again
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


def stop_all(children: list[Child]) -> None:
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.stop()
