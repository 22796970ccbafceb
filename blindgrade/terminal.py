"""Keeping users' text from steering a terminal, or whatever shows a log."""

import io
import re
from typing import IO, Any, TextIO

# Controls other than tabs and line ends, marks that reorder a line, and halves of surrogate pairs.
_STEERING = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)"
)


def visible(text: str) -> str:
    r"""Spell out what a terminal would obey, such as an escape as \x1b."""
    return _STEERING.sub(lambda found: ascii(found[0])[1:-1], text)


def guarded(stream: TextIO) -> TextIO:
    """A terminal gets only visible text, through `buffer` too. A file or a pipe gets it exact."""
    if not (stream and stream.isatty()):
        return stream
    return io.TextIOWrapper(
        _Screen(stream.buffer),
        encoding=stream.encoding,
        errors="backslashreplace",
        write_through=True,
    )


class _Screen(io.BufferedIOBase):
    name = "<terminal>"

    def __init__(self, terminal: IO[bytes]) -> None:
        self._terminal = terminal

    def write(self, data: Any) -> int:
        # Bytes that are not UTF-8 belong to the terminal's own encoding, and pass as they are.
        pieces = re.split("([\udc80-\udcff]+)", bytes(data).decode(errors="surrogateescape"))
        pieces[::2] = map(visible, pieces[::2])
        self._terminal.write("".join(pieces).encode(errors="surrogateescape"))
        self._terminal.flush()
        return len(data)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._terminal.fileno()
