"""What a command printed, kept in bounded memory."""

from dataclasses import dataclass
from typing import Literal

Ending = Literal["", "time", "disk", "memory", "output", "stopped"]


@dataclass(frozen=True)
class Output:
    text: str
    """Standard output and error as they came, with a notice where the middle was left out."""
    exit_code: int
    """As a shell reports it: 128 and the signal's number for a command that was killed."""
    left_out_bytes: int = 0
    ended_by: Ending = ""
    """The limit that was met. "disk" repeats for every command until enough is deleted."""


class HeadAndTail:
    def __init__(self, most_bytes: int) -> None:
        self.seen = 0
        self._half = -(-most_bytes // 2)
        self._kept = bytearray()

    def add(self, chunk: bytes) -> None:
        self.seen += len(chunk)
        self._kept += chunk
        del self._kept[self._half : -self._half]

    def output(self, exit_code: int, ended_by: Ending) -> Output:
        left_out = self.seen - len(self._kept)
        notice = f"\n[… {left_out:,} bytes left out …]\n".encode() if left_out else b""
        kept = self._kept[: self._half] + notice + self._kept[self._half :]
        # PostgreSQL cannot store a NUL.
        text = kept.decode(errors="replace").replace("\0", "\ufffd")
        return Output(text, exit_code, left_out, ended_by)
