"""One running workshop, seen from outside. Only plain files and JSON come out of it."""

import logging
import os
import secrets
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from blindgrade import disks
from blindgrade.documents.child_process import ChildProcess, DidNotStart
from blindgrade.documents.errors import DocumentError, MachineFault
from blindgrade.documents.workshop.folders import WorkshopFolder
from blindgrade.documents.workshop.launch import launch_line

logger = logging.getLogger(__name__)


@dataclass
class Tray:
    """The folder in which a file goes in and its results come out."""

    descriptor: int
    result: dict[str, Any] = field(default_factory=dict)

    def put(self, source: Path, name: str) -> None:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with (
            source.open("rb") as original,
            os.fdopen(os.open(name, flags, dir_fd=self.descriptor), "wb") as copy,
        ):
            os.fchmod(copy.fileno(), 0o644)
            shutil.copyfileobj(original, copy, 1 << 20)

    def take(self, name: str, target: Path) -> Path:
        """Copy out a plain file. A link could lead to one of the application's."""
        if name != Path(name).name:
            raise DocumentError("A converter wrote outside its folder.")
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        with os.fdopen(os.open(name, flags, dir_fd=self.descriptor), "rb") as made:
            if not stat.S_ISREG(os.fstat(made.fileno()).st_mode):
                raise DocumentError("A converter wrote something other than a file.")
            with target.open("wb") as copy:
                shutil.copyfileobj(made, copy, 1 << 20)
        return target


class Workshop:
    def __init__(self, programs: Mapping[str, Path]) -> None:
        self.programs = programs
        self.is_worn = False
        self._folder = WorkshopFolder()
        try:
            command, environment, self._inside = launch_line(self._folder.path, programs)
            self.process = ChildProcess(command, environment=environment)
        except BaseException as error:
            is_full = disks.is_full(self._folder.path)
            self._folder.remove()
            if isinstance(error, DidNotStart) and is_full:
                raise disks.no_room(self._folder.path) from error
            if isinstance(error, DidNotStart):
                raise MachineFault(
                    f"The converters could not be started ({error}). Run `blindgrade doctor`."
                ) from None
            raise

    @contextmanager
    def run(
        self, step: str, source: Path, *, name: str, seconds: float, **arguments: Any
    ) -> Iterator[Tray]:
        """Take one of `steps.STEPS` on a copy of `source` that is called `name`."""
        with self._tray() as (inbox, inbox_inside), self._tray() as (outbox, outbox_inside):
            inbox.put(source, name)
            request = {"source": str(inbox_inside / name), "folder": str(outbox_inside)}
            try:
                with disks.watching(self._folder.path) as was_full:
                    reply = self._ask({**request, "step": step, **arguments}, seconds)
            except DocumentError:
                self._require_room(ran_out=was_full.is_set())
                raise
            self._require_room(ran_out=was_full.is_set() or "no_room" in reply)
            if "error" in reply:
                logger.debug("A file could not be %s.\n%s", step, reply["trace"])
                raise _kind_of_error(reply["kinds"])(reply["error"])
            outbox.result = reply["result"]
            yield outbox

    def _require_room(self, *, ran_out: bool) -> None:
        """On a full disk a converter may fail in any way, or write half a file and succeed."""
        if ran_out:
            self.is_worn = True  # LibreOffice's profile may be half written too
            raise disks.no_room(self._folder.path)

    def _ask(self, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        # After an interruption, the reply still to come would pass for the next file's.
        self.is_worn = True
        try:
            reply = self.process.ask(request, seconds=seconds)
        except TimeoutError:
            cause = f"it took more than {seconds:,.0f} seconds"
        except EOFError:
            cause = "the converter crashed on it, or ran out of memory"
        else:
            self.is_worn = reply["worn"]
            return reply
        raise DocumentError(f"The file could not be {request['step']}: {cause}.")

    @contextmanager
    def _tray(self) -> Iterator[tuple[Tray, Path]]:
        folder = self._folder.path / secrets.token_hex(8)
        folder.mkdir()
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            os.fchmod(descriptor, 0o777)
            yield Tray(descriptor), self._inside / folder.name
        finally:
            os.close(descriptor)
            shutil.rmtree(folder, ignore_errors=True)

    def stop(self) -> None:
        self.process.stop()
        self._folder.remove()

    def let_go(self) -> None:
        """In a forked child, which must neither use its parent's workshop nor keep it alive."""
        self.process.hang_up()
        self._folder.let_go()


def _kind_of_error(names: list[str]) -> type[DocumentError]:
    """The nearest of an error's classes that this process knows."""
    kinds = [DocumentError]
    for kind in kinds:
        kinds += kind.__subclasses__()
    known = {kind.__name__: kind for kind in kinds}
    return next((known[name] for name in names if name in known), DocumentError)
