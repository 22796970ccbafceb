"""Reading a chat log a line at a time. Nothing is copied to disk, and no message quotes it."""

import gzip
import hashlib
import io
import json
import zlib
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast

import numpy as np

from blindgrade.embedding.chat_shapes import FIELDS, NotAChat, request_in, seems_english
from blindgrade.errors import Refusal
from blindgrade.tables.decoding import encoding_of
from blindgrade.tables.problems import counted

LONGEST_LINE = 16_000_000
"""In characters, which leaves room for a few pictures."""
MOST_LINES = 50_000_000
MOST_NAMED = 20
_SHORTEST_REPEAT = 30
"""In characters. Many people begin with "Hello"."""
_PADDING = " \t\r\n\ufeff\x1a\x1e"
_ONE_A_LINE = "Write one chat on each line, as `jq -c '.[]'` does for a JSON list."
_OTHER_FORMATS = {
    b"PAR1": "Parquet",
    b"PK\x03\x04": "a zip",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"\xfd7zX": "compressed with xz",
    b"BZh9": "compressed with bzip2",
}


@dataclass(frozen=True)
class Chat:
    line: int
    text: str = field(repr=False)
    opening: str = field(repr=False)
    """The first turn."""
    read_from: str
    seems_english: bool


@dataclass(frozen=True)
class BadLine:
    line: int
    fault: str

    def __str__(self) -> str:
        return f"Line {self.line} {self.fault}."


@dataclass
class Survey:
    digest: str = ""
    """Of the chats and their places, to know the same log again."""
    chats: int = 0
    not_english: int = 0
    repeats: int = 0
    """Chats that open as an earlier one does."""
    fields: Counter[str] = field(default_factory=Counter)
    """How many chats were read from each."""
    bad_lines: int = 0
    first_bad: list[BadLine] = field(default_factory=list)

    @property
    def faults(self) -> list[str]:
        rest = self.bad_lines - len(self.first_bad)
        return [
            *map(str, self.first_bad),
            *([f"And {counted(rest, 'more line')}."] if rest else []),
        ]


def survey_log(path: Path, *, field: str = "") -> Survey:
    """Read it all before any work is done or paid for. A log that is mostly bad is refused."""
    found, digest, openings = Survey(), hashlib.sha256(), array("q")
    for one in read_log(path, field=field):
        if isinstance(one, Chat):
            found.chats += 1
            found.not_english += not one.seems_english
            found.fields[one.read_from] += 1
            whole = f"{one.line} {one.seems_english} {len(one.text)} {one.text}"
            digest.update(whole.encode(errors="replace"))
            if len(one.opening) >= _SHORTEST_REPEAT:
                openings.append(hash(one.opening))
        else:
            found.bad_lines += 1
            found.first_bad += [one][: MOST_NAMED - len(found.first_bad)]
    found.digest = digest.hexdigest()
    found.repeats = int(np.count_nonzero(np.diff(np.sort(openings)) == 0))
    if not (found.chats or found.bad_lines):
        raise Refusal(f"{path} is empty.")
    if found.bad_lines > found.chats:
        share = f"{found.bad_lines:,} of {counted(found.bad_lines + found.chats, 'line')}"
        advice = f"A chat is in one of the fields {', '.join(FIELDS)}, or in one that you name."
        lines = [f"{path} is not a chat log: no chat is in {share}.", *found.faults[:3]]
        raise Refusal("\n".join([*lines, _ONE_A_LINE, advice]))
    return found


def read_log(path: Path, *, field: str = "", after_line: int = 0) -> Iterator[Chat | BadLine]:
    try:
        if path.exists() and not path.is_file():
            raise Refusal(f"{path} is not a file. Give one JSONL file, which may be gzipped.")
        with path.open("rb") as file, _as_text(file, path) as text:
            for number, line in enumerate(_lines(text), 1):
                if number > MOST_LINES:
                    raise Refusal(f"{path} has over {MOST_LINES:,} lines. Import a random sample.")
                if number > after_line and line != "":
                    yield _chat_or_fault(number, line, field)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Refusal(f"{path} is a damaged or unfinished gzip file. Copy it again.") from None
    except UnicodeError:
        raise Refusal(f"{path} is in an unknown text encoding. Save it as UTF-8.") from None
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None


def _as_text(file: io.BufferedReader, path: Path) -> IO[str]:
    stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    start = stream.peek(4)[:4]
    if start in _OTHER_FORMATS:
        raise Refusal(f"{path} is {_OTHER_FORMATS[start]}. Give JSONL, which may be gzipped.")
    return io.TextIOWrapper(cast(IO[bytes], stream), encoding_of(start), errors="replace")


def _lines(text: IO[str]) -> Iterator[str | None]:
    """None stands for one that is too long, which is passed over without being held."""
    while line := text.readline(LONGEST_LINE + 1):
        is_too_long = len(line) > LONGEST_LINE and not line.endswith("\n")
        while is_too_long and line and not line.endswith("\n"):
            line = text.readline(LONGEST_LINE)
        yield None if is_too_long else line.strip(_PADDING)


def _chat_or_fault(number: int, line: str | None, field: str) -> Chat | BadLine:
    if line is None:
        return BadLine(number, f"is longer than {LONGEST_LINE:,} characters")
    try:
        record = json.loads(line.removesuffix(","), strict=False)
        request = request_in(record, field=field)
    except NotAChat as fault:
        return BadLine(number, str(fault))
    except (ValueError, RecursionError):
        return BadLine(number, "is not valid JSON")
    text = request.text
    return Chat(number, text, request.turns[0], request.field, seems_english(record, text))
