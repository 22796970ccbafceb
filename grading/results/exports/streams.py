"""Files that are made as they are read."""

import io
from collections.abc import Generator, Iterable
from typing import IO, Any

_PIECE = 1 << 16


def in_pieces(texts: Iterable[str]) -> Generator[bytes, None, None]:
    """Joined and encoded, since a write for each line takes longer than making the line."""
    held, size = [], 0
    for text in texts:
        held.append(text)
        size += len(text)
        if size >= _PIECE:
            yield "".join(held).encode()
            held, size = [], 0
    if held:
        yield "".join(held).encode()


def as_file(pieces: Generator[bytes, None, None]) -> IO[bytes]:
    """It can be read once. Closing it stops the work."""
    return io.BufferedReader(_Made(pieces))


class _Made(io.RawIOBase):
    def __init__(self, pieces: Generator[bytes, None, None]) -> None:
        self._pieces, self._left = pieces, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, target: Any) -> int:
        if not self._left:
            self._left = memoryview(next(filter(None, self._pieces), b""))
        size = min(len(target), len(self._left))
        target[:size], self._left = self._left[:size], self._left[size:]
        return size

    def close(self) -> None:
        self._pieces.close()
        super().close()
