import os
import shutil
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from blindgrade import sandbox
from blindgrade.documents.errors import DocumentError
from blindgrade.documents.office import helper
from blindgrade.documents.office.installation import needed_files

ENVIRONMENT = {"LANG": "C.UTF-8", "TZ": "UTC", "MALLOC_ARENA_MAX": "2"}
SECONDS_TO_END = 3


class HelperProcess:
    """One running helper, in the sandbox where this machine has one."""

    def __init__(self, soffice: Path) -> None:
        self.conversions = 0
        self._home: Path | None = None
        python, python_files = sandbox.interpreter()
        if sandbox.why_unavailable():
            self._home = Path(tempfile.mkdtemp(prefix="blindgrade-office-"))
            home = str(self._home)
            command = [str(python), "-I", "-S", helper.__file__, str(soffice), home]
            environment = {**ENVIRONMENT, "PATH": os.defpath, "HOME": home, "TMPDIR": home}
        else:
            command = sandbox.confine(
                [str(python), "-I", "-S", "/helper.py", str(soffice), "/tmp/office"],
                limits=sandbox.Limits(),
                readable=[*python_files, *needed_files(soffice)],
                files={"/helper.py": Path(helper.__file__)},
                environment={**ENVIRONMENT, "HOME": "/tmp/office"},
            )
            environment = {}

        # The sandbox dies with the thread that starts it, so that thread must outlive the caller's.
        self._parent = ThreadPoolExecutor(1, thread_name_prefix="libreoffice")
        pipe = subprocess.PIPE
        self._process = self._parent.submit(
            lambda: subprocess.Popen(
                command,
                env=environment,
                cwd=self._home or "/",
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        ).result()
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        with cast(IO[bytes], self._process.stderr) as complaints:
            try:
                helper.receive(self._replies)
            except EOFError:
                self.stop()
                cause = complaints.read().decode(errors="replace").strip()
                raise DocumentError(f"LibreOffice could not be started: {cause}") from None

    def ask(self, request: dict[str, Any], source: bytes, *, seconds: float) -> helper.Message:
        """Raises TimeoutError when the time is up, and EOFError when the helper has died."""
        late = threading.Event()

        def give_up() -> None:
            late.set()
            self._end()

        deadline = threading.Timer(seconds, give_up)
        deadline.daemon = True
        deadline.start()
        self.conversions += 1
        try:
            helper.send(self._requests, request, {"source": source})
            return helper.receive(self._replies)
        except (EOFError, OSError, ValueError):
            raise (TimeoutError if late.is_set() else EOFError) from None
        finally:
            deadline.cancel()
            deadline.join()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        self._end()
        for stream in (self._requests, self._replies):
            with suppress(OSError):
                stream.close()
        self._parent.shutdown()
        if self._home:
            shutil.rmtree(self._home, ignore_errors=True)

    def hang_up(self) -> None:
        """Let go of the helper's input, without the lock that closing the stream would take."""
        if not self._requests.closed:
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._requests.fileno(), inheritable=False)

    def _end(self) -> None:
        self.hang_up()
        try:
            self._process.wait(SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
