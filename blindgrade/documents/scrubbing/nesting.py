"""Files inside files: the limits on unpacking them, and the record of what each one lost."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from blindgrade.documents.errors import DocumentError, MachineFault, UnsafeFile
from blindgrade.documents.scrubbing.ledger import Ledger, quoted
from blindgrade.documents.scrubbing.record import ScrubRecord

MAX_DEPTH = 8
MAX_UNPACKED_BYTES = 16 << 30
# Real work seldom shrinks to a fiftieth. A run of one byte shrinks to a thousandth.
MAX_EXPANSION = 200
ALWAYS_ALLOWED_BYTES = 256 << 20

FileScrubber = Callable[[Path, Path, str, "Nesting"], None]
"""For a file inside another: takes the source, the target and the extension of its name."""


class Nesting:
    """One per outermost file, of `size` bytes, so that all it holds shares one allowance."""

    def __init__(
        self, scrubber: Callable[[bytes, str, "Nesting"], bytes], *, size: int = 0
    ) -> None:
        self._scrubber = scrubber
        self._allowance = max(ALWAYS_ALLOWED_BYTES, size * MAX_EXPANSION)
        self._unpacked = 0
        self._names: list[str] = []
        self._removed, self._left = Ledger(), Ledger()
        self._unscrubbed: list[str] = []
        self._explained: DocumentError | None = None
        self.originals: set[str] = set()
        self.people: set[str] = set()
        """Those whom the metadata names. A note that begins with one of them is signed."""

    @property
    def is_outermost(self) -> bool:
        return not self._names

    def quoted(self, name: str) -> str:
        """For a message: the way to `name` in the current file, without the outermost one."""
        return quoted(" › ".join([*self._names, name]))

    def removed(self, what: str, value: str = "") -> None:
        """Note that the current file lost `what`, such as "Author", which read `value`."""
        self._removed.add(self._place, what, value)

    def replaced(self, what: str, old: str, new: str) -> str:
        """Return `new`, and note the loss of `old` if that is something else."""
        if old and old != new:
            self.removed(what, old)
        return new

    def left(self, what: str, value: str = "") -> None:
        """Note metadata that the current file keeps because it cannot be taken out."""
        self._left.add(self._place, what, value)

    def unscrubbed(self) -> None:
        """Note that the current file could not be scrubbed, and needs someone's decision."""
        if self._unscrubbed[-1:] != [self._place]:
            self._unscrubbed.append(self._place)

    def record(self) -> ScrubRecord:
        return ScrubRecord(
            self._removed.entries(),
            self._left.entries(),
            tuple(self._unscrubbed),
            tuple(sorted(self.originals)),
        )

    def unpack(self, size: int) -> None:
        """Call before unpacking `size` bytes."""
        self._unpacked += size
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise UnsafeFile(f"The file unpacks to more than {MAX_UNPACKED_BYTES >> 20:,} MB.")
        if self._unpacked > self._allowance:
            raise UnsafeFile(
                f"The file unpacks to more than {MAX_EXPANSION} times its size, as a zip bomb does."
            )

    def scrub(self, data: bytes, extension: str = "", *, name: str = "") -> bytes:
        """Scrub a picture, workbook or other file that was found inside the current one."""
        if not data:
            return data
        with self.embedded(name or f"embedded {extension.lstrip('.')} file".replace("  ", " ")):
            return self._scrubber(data, extension, self)

    def scrub_within(self, data: bytes, extension: str, *, name: str, space: int) -> bytes:
        """`scrub`, for a file that cannot grow beyond `space`. One that would stays as it is."""
        try:
            with self.inside(name):
                scrubbed = self._scrubber(data, extension, self) if data else data
                if len(scrubbed) > space:
                    raise DocumentError("The scrubbed copy does not fit in the original's place.")
                return scrubbed
        except (UnsafeFile, MachineFault):
            raise
        except DocumentError as error:
            with self.inside(name):
                self.left("Any metadata", str(error))
                self.unscrubbed()
            return data

    @contextmanager
    def embedded(self, name: str) -> Iterator[None]:
        """`inside`, for a file without which the outer one cannot be scrubbed."""
        try:
            with self.inside(name):
                yield
        except DocumentError as error:
            # The innermost file is the one at fault.
            if isinstance(error, UnsafeFile | MachineFault) or error is self._explained:
                raise
            self._explained = DocumentError(
                f"A file inside this one, {self.quoted(name)}, cannot be scrubbed. {error}"
            )
            raise self._explained from error

    @contextmanager
    def inside(self, name: str) -> Iterator[None]:
        """Make `name` the current file. If it fails, what was noted about it is forgotten."""
        if len(self._names) == MAX_DEPTH:
            raise UnsafeFile(f"The file holds files nested more than {MAX_DEPTH} deep.")
        removed, left, unscrubbed = len(self._removed), len(self._left), len(self._unscrubbed)
        self._names.append(name)
        try:
            yield
        except Exception:
            self._removed.truncate(removed)
            self._left.truncate(left)
            del self._unscrubbed[unscrubbed:]
            raise
        finally:
            self._names.pop()

    @property
    def _place(self) -> str:
        return " › ".join(self._names)
