"""Files inside files: the limits on unpacking them, and the record of what each one lost."""

from collections.abc import Callable

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.record import Entry, ScrubRecord

MAX_DEPTH = 5
MAX_UNPACKED_BYTES = 1 << 30


class _LimitExceeded(DocumentError):
    """Concerns the whole file, wherever in it the limit was reached."""


class Nesting:
    """One per outermost file, so that all it holds shares one allowance."""

    def __init__(self, scrubber: Callable[[bytes, str, "Nesting"], bytes]) -> None:
        self._scrubber = scrubber
        self._depth = 0
        self._unpacked = 0
        self._removed: dict[Entry, None] = {}
        self._left: dict[Entry, None] = {}

    def removed(self, what: str, value: str = "") -> None:
        """Note that the current file lost `what`, such as "Author", which read `value`."""
        self._removed[Entry("", what, value)] = None

    def left(self, what: str, value: str = "") -> None:
        """Note metadata that the current file keeps because it cannot be taken out."""
        self._left[Entry("", what, value)] = None

    def record(self) -> ScrubRecord:
        return ScrubRecord(tuple(self._removed), tuple(self._left))

    def unpack(self, size: int) -> None:
        """Call before unpacking `size` bytes."""
        self._unpacked += size
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise _LimitExceeded(f"The file unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB.")

    def scrub(self, data: bytes, extension: str = "") -> bytes:
        """Scrub a picture, workbook or other file that was found inside the current one."""
        if not data:
            return data
        if self._depth == MAX_DEPTH:
            raise _LimitExceeded(f"The file holds files nested more than {MAX_DEPTH} deep.")
        self._depth += 1
        try:
            return self._scrubber(data, extension, self)
        except DocumentError as error:
            if isinstance(error, _LimitExceeded) or self._depth > 1:
                raise
            raise DocumentError(f"A file inside this one cannot be scrubbed. {error}") from error
        finally:
            self._depth -= 1
