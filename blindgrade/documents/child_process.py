"""A child that answers each line of JSON with another, and ends when its input closes."""

import json
import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

LONGEST_REPLY = 256 << 20
SECONDS_TO_END = 3


class DidNotStart(Exception):
    """Holds the child's last words."""


class ChildProcess:
    def __init__(self, command: Sequence[str], *, environment: Mapping[str, str]) -> None:
        """Waits for the child's first line, after which it must not write to standard error."""
        self.requests = 0
        # A sandbox dies with the thread that starts it, so that thread must outlive the caller's.
        self._parent = ThreadPoolExecutor(1, thread_name_prefix="child-process")
        pipe = subprocess.PIPE
        self._process = self._parent.submit(
            lambda: subprocess.Popen(
                command,
                env=environment,
                cwd="/",
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        ).result()
        self._input = cast(IO[bytes], self._process.stdin)
        self._output = cast(IO[bytes], self._process.stdout)
        with cast(IO[bytes], self._process.stderr) as complaints:
            if not self._output.readline():
                self.stop()
                lines = complaints.read().decode(errors="replace").strip().splitlines()
                raise DidNotStart(lines[-1] if lines else "it gave no reason")

    def ask(self, request: Mapping[str, Any], *, seconds: float) -> dict[str, Any]:
        """Raises TimeoutError when the time is up, and EOFError when the child has died."""
        late = threading.Event()

        def give_up() -> None:
            late.set()
            self._end()

        deadline = threading.Timer(seconds, give_up)
        deadline.daemon = True
        deadline.start()
        self.requests += 1
        try:
            self._input.write(json.dumps(request).encode() + b"\n")
            self._input.flush()
            return dict(json.loads(self._output.readline(LONGEST_REPLY)))
        except (OSError, ValueError):
            raise (TimeoutError if late.is_set() else EOFError) from None
        finally:
            deadline.cancel()
            deadline.join()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        self._end()
        for stream in (self._input, self._output):
            with suppress(OSError):
                stream.close()
        self._parent.shutdown()

    def hang_up(self) -> None:
        """Let go of the child's input, without the lock that closing the stream would take."""
        if not self._input.closed:
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._input.fileno(), inheritable=False)

    def _end(self) -> None:
        self.hang_up()
        try:
            self._process.wait(SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
