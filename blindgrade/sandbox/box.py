"""A work folder in which a model's shell commands run."""

import errno
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO, Self

from blindgrade import disks
from blindgrade.sandbox import collecting, pictures, tree
from blindgrade.sandbox.collecting import Collected, plain_text
from blindgrade.sandbox.command import running
from blindgrade.sandbox.errors import SandboxError, SandboxFault
from blindgrade.sandbox.furnishing import WORK, furnish
from blindgrade.sandbox.limits import WorkLimits
from blindgrade.sandbox.output import HeadAndTail, Output
from blindgrade.sandbox.premises import Premises
from blindgrade.sandbox.usage import DiskUse, disk_use
from blindgrade.sandbox.watchdog import watch

SECONDS_TO_TIDY = 20
_BAD_NAME = {errno.ENOENT, errno.ENAMETOOLONG, errno.EISDIR, errno.EILSEQ}


class Sandbox:
    """Files last until the `with` block ends, and processes until their command does.

    Any thread may call it, and calls take turns. The work folder is made in `parent`. That, the
    data folder, the checkout, the home folder and the folders in `hidden` stay out of sight even
    when they lie within a folder that is shown, such as /usr.
    """

    def __init__(
        self,
        limits: WorkLimits | None = None,
        *,
        parent: Path | None = None,
        hidden: Iterable[Path] = (),
    ) -> None:
        self.limits = limits or WorkLimits()
        self._parent, self._hidden = parent, list(hidden)
        self._turn = threading.RLock()
        self._is_open = False

    def __enter__(self) -> Self:
        if sys.platform != "linux":
            raise SandboxFault("The sandbox exists only for Linux.")
        with _blaming_the_machine():
            self._premises = Premises(self._parent)
            try:
                self._premises.make_folders("reference_files", "deliverable_files")
                self._line = furnish(self._premises, self.limits, self._hidden)
                self._used = disk_use(self._premises.writable)
            except BaseException:
                self._premises.remove()
                raise
        self._allowed = self._used + DiskUse(self.limits.disk_bytes, self.limits.files)
        self._collected: dict[str, tree.Parts] = {}
        self._is_open = True
        return self

    def __exit__(self, *_: object) -> None:
        # This also ends a command that another thread is running.
        was_open, self._is_open = self._is_open, False
        with self._turn:
            if was_open:
                self._premises.remove()

    def write(self, path: str, content: IO[bytes]) -> None:
        """Hand a file in, replacing any of that name. It does not count against the disk limit."""
        with self._reaching(path, "written"):
            made = tree.write_file(*self._locate(path), content, owner=self._premises.owner)
            given = DiskUse(made.st_blocks * 512, 1)
            self._used += given
            self._allowed += given

    def run(
        self,
        command: str,
        seconds: float | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> Output:
        """Run a bash script in the work folder. `seconds` can only shorten the time limit.

        `should_stop` is asked ten times a second, in the calling thread.
        """
        return self._run(command, seconds, should_stop, self.limits.output_bytes)

    def open(self, path: str) -> BinaryIO:
        """A regular file, by a name from the last `collect` or else by its path."""
        with self._reaching(path, "read"):
            if parts := self._collected.get(path):
                return tree.open_file(self._premises.work, parts)
            return tree.open_file(*self._locate(path))

    def read(self, path: str, most_bytes: int = 16 << 20) -> bytes:
        """A whole regular file, by its path. A larger one is refused, never cut short."""
        with self._reaching(path, "read"), tree.open_file(*self._locate(path)) as file:
            if os.fstat(file.fileno()).st_size > most_bytes:
                raise SandboxError(f"{plain_text(path)} is larger than {most_bytes:,} bytes.")
            return file.read()

    def picture(
        self, path: str, page: int = 1, should_stop: Callable[[], bool] | None = None
    ) -> pictures.Picture:
        """An image, or one page of a PDF or an office document."""
        command = pictures.drawing_command(path, page)
        output = self._run(command, None, should_stop, pictures.REPLY_BYTES)
        return pictures.read_picture(output, path, page)

    def collect(self, folder: str = "deliverable_files", most_files: int = 200) -> Collected:
        """List the regular files in a folder of the work folder, for `open` to read."""
        with self._reaching(folder, "collected"):
            collected, places = collecting.collect(
                self._premises.work,
                _parts(folder, WORK),
                most_files=most_files,
                most_bytes=self._allowed.size,
            )
            self._collected = {f"{folder}/{name}": parts for name, parts in places.items()} | places
            return collected

    def _run(
        self,
        script: str,
        seconds: float | None,
        should_stop: Callable[[], bool] | None,
        output_bytes: int,
    ) -> Output:
        limits, printed = self.limits, HeadAndTail(output_bytes)
        seconds = (
            limits.command_seconds if seconds is None else min(seconds, limits.command_seconds)
        )
        if "\0" in script:
            return Output("bash: a command cannot hold a NUL character\n", exit_code=2)
        with self._taking_a_turn():
            premises = self._premises
            premises.reopen()
            (premises.kit / "command").write_bytes(script.encode(errors="replace"))
            # Over the limit, a command may look and delete, but not write.
            full = self._used.exceeds(self._allowed)
            file_bytes = 0 if full else self._allowed.size + 1024
            with (
                disks.watching(premises.writable) as was_full,
                running(self._line, printed, file_bytes=file_bytes) as command,
            ):
                ending = watch(
                    command,
                    printed,
                    seconds=min(seconds, SECONDS_TO_TIDY) if full else seconds,
                    should_stop=lambda: not self._is_open or bool(should_stop and should_stop()),
                    memory_bytes=limits.memory_bytes,
                    folder=premises.writable,
                    disk=self._allowed | self._used,
                )
            self._used = disk_use(premises.writable)
            if is_over := self._used.exceeds(self._allowed):
                ending = ending or "disk"
            output = printed.output(command.exit_code, ending)
            # A command that went over its own limit may be what filled the disk.
            is_to_blame = full or is_over or ending == "disk"
            if not is_to_blame and (was_full.is_set() or self._ran_out(output)):
                # The model would hand in broken files, and be blamed for them.
                cause = f"The disk that holds {premises.root.parent} is full."
                raise SandboxFault(cause) from disks.no_room()
        if not command.began and ending not in ("time", "stopped"):
            raise SandboxFault(f"The sandbox did not start: {output.text.strip() or 'no reason'}")
        return output

    def _ran_out(self, output: Output) -> bool:
        """Between two looks. With room for all that it may write, the words mean something else."""
        return (
            output.exit_code != 0
            and os.strerror(errno.ENOSPC) in output.text
            and disks.free_bytes(self._premises.writable) < self._allowed.size - self._used.size
        )

    def _locate(self, path: str) -> tuple[Path, tree.Parts]:
        if path.startswith("/tmp/"):
            return self._premises.tmp, _parts(path, "/tmp")
        return self._premises.work, _parts(path, WORK)

    @contextmanager
    def _taking_a_turn(self) -> Iterator[None]:
        with self._turn, _blaming_the_machine():
            if not self._is_open:
                raise SandboxFault("The sandbox is closed.")
            yield

    @contextmanager
    def _reaching(self, path: str, verb: str) -> Iterator[None]:
        with self._taking_a_turn():
            try:
                yield
            except OSError as error:
                if not isinstance(error, tree.NotRegular) and error.errno not in _BAD_NAME:
                    raise
                message = f"{path} cannot be {verb}: {error.strerror or error}."
                raise SandboxError(plain_text(message)) from error


def _parts(path: str, top: str) -> tree.Parts:
    whole = PurePosixPath(top, path)
    parts = whole.relative_to(top).parts if whole.is_relative_to(top) else ()
    try:
        is_fit = b"\0" not in os.fsencode(path) and ".." not in parts
    except UnicodeEncodeError:
        is_fit = False
    if not is_fit or not 0 < len(parts) < tree.DEEPEST - 1:
        raise SandboxError(f"“{plain_text(path)}” is not a path within the work folder.")
    return parts


@contextmanager
def _blaming_the_machine() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SandboxFault(f"The sandbox failed: {error}") from error
