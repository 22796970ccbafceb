"""Files inside files, and the limits on unpacking them."""

from collections.abc import Callable

from blindgrade.documents.errors import DocumentError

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
