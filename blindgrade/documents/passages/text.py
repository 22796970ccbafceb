import re
from collections.abc import Iterator
from pathlib import Path

from blindgrade.documents.passages.passage import Passage, unread
from blindgrade.documents.text_encoding import decode_text, is_text
from blindgrade.patterns import run_of

_BLOCK_BYTES = 4 << 20
_HEAD_BYTES = 65536
_LINE_END = re.compile(r"\r\n|\r|\n")
_QUOTED = run_of("[^']|''")
_STEP_STRING = re.compile(rf"'({_QUOTED})'|/\*(.*?)\*/", re.DOTALL)
_STEP_ESCAPE = re.compile(r"\\X([24])\\((?:[0-9A-F]{4})+)\\X0\\|\\X\\([0-9A-F]{2})|\\\\|''")


def read_lines(path: Path) -> Iterator[Passage]:
    number = 0
    for block in _blocks(path):
        for line in _LINE_END.split(block.removesuffix("\n").removesuffix("\r")):
            number += 1
            yield Passage(f"line {number}", line)


def read_if_text(path: Path) -> Iterator[Passage]:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if is_text(head):
        yield from read_lines(path)
    else:
        yield unread("", "a type of file that has no reader")


def read_step(path: Path) -> Iterator[Passage]:
    """Its strings and comments. The rest is geometry."""
    line = 1
    for block in _blocks(path, ending=b";"):
        counted_to = 0
        for match in _STEP_STRING.finditer(block):
            line += block.count("\n", counted_to, match.start())
            counted_to = match.start()
            # A writer may break a line anywhere, and the break is no part of the string.
            string = _STEP_ESCAPE.sub(_unescape, _LINE_END.sub("", match[1] or ""))
            yield Passage(f"line {line}", string or match[2] or "")
        line += block.count("\n", counted_to)


def _unescape(match: re.Match[str]) -> str:
    if match[1]:
        return bytes.fromhex(match[2]).decode(f"utf-{int(match[1]) * 8}-be", errors="replace")
    return chr(int(match[3], 16)) if match[3] else match[0][0]


def _blocks(path: Path, *, ending: bytes = b"") -> Iterator[str]:
    """Whole lines, the last of which ends in `ending`."""
    with path.open("rb") as file:
        while block := bytearray(file.read(_BLOCK_BYTES)):
            if b"\0" in block[:_HEAD_BYTES]:  # UTF-16 or UTF-32, which a newline byte cannot cut
                block += file.read()
            while line := file.readline():
                block += line
                if line.rstrip().endswith(ending):
                    break
            yield decode_text(bytes(block))
