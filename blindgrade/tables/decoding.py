"""Bytes to text, in the encodings that editors and spreadsheets save."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from blindgrade.errors import Refusal
from blindgrade.tables.problems import quoted

CHUNK_BYTES = 1024**2

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_ADVICE = "Save the table as UTF-8 (in Excel: “CSV UTF-8”)."
# No Western word has four accents in a row. Typography such as “…” does, so it is left out.
_OTHER_SCRIPT = re.compile(rb"[\xa1-\xff]{4}|(?:[\x81-\x83\x86-\x90\x98-\x9f][\x80-\xff]){2}")


def encoding_of(start: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    if re.match(rb"([^\0]\0){2}", start):
        return "utf-16-le"
    if re.match(rb"(\0[^\0]){2}", start):
        return "utf-16-be"
    return "utf-8"


def glimpse(start: bytes) -> str:
    """The start of a file, read leniently: enough to tell its format and find its header."""
    encoding = encoding_of(start)
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(start)
    except UnicodeError:
        is_western = encoding == "utf-8" and _may_be_western(start)
        text = start.decode("cp1252" if is_western else encoding, "replace")
    return unix_lines(text)


class Text:
    """A file's text, in pieces so that it is never in memory whole. Every line ends as LF."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.warnings: list[str] = []
        """One, if the encoding is a guess."""
        stream.seek(0)
        self._encoding = encoding_of(stream.read(4))
        if fault := self._first_fault():
            line, bytes_near = fault
            if self._encoding != "utf-8" or not self._is_western():
                raise Refusal(f"Line {line} is in an unknown text encoding. {_ADVICE}")
            self._encoding = "cp1252"
            self.warnings.append(
                "The table is not UTF-8, so it was read as Windows-1252, which gives "
                f"{quoted(bytes_near.decode('cp1252'))}. Is that wrong? {_ADVICE}"
            )

    def pieces(self) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self._encoding)()
        held = ""
        for chunk in self._chunks():
            text = held + decoder.decode(chunk, final=not chunk)
            # A line end may be cut in two, and MS-DOS tools end a file with Ctrl-Z.
            whole = text.rstrip("\r\x1a") if chunk else text.removesuffix("\x1a")
            held = text[len(whole) :]
            yield unix_lines(whole)

    def lines(self) -> Iterator[str]:
        begun: list[str] = []
        for piece in self.pieces():
            *ended, rest = piece.split("\n")
            if ended:
                ended[0], begun = "".join([*begun, ended[0]]), []
                yield from (f"{line}\n" for line in ended)
            begun.append(rest)
        if last := "".join(begun):
            yield last

    def _chunks(self) -> Iterator[bytes]:
        """The last is empty."""
        self._stream.seek(0)
        while chunk := self._stream.read(CHUNK_BYTES):
            yield chunk
        yield b""

    def _first_fault(self) -> tuple[int, bytes] | None:
        decoder = codecs.getincrementaldecoder(self._encoding)()
        line, end = 1, b""
        for chunk in self._chunks():
            try:
                line += decoder.decode(chunk, final=not chunk).count("\n")
            except UnicodeDecodeError as error:
                near = error.object[max(0, error.start - 15) : error.start + 15]
                return line + error.object[: error.start].count(b"\n"), near
            end = (end + chunk[-100:])[-100:]
        if end.rstrip().endswith(bytes(16)):
            raise Refusal("The file ends in zero bytes, so it was not copied whole. Copy it again.")
        return None

    def _is_western(self) -> bool:
        return all(
            _may_be_western(chunk) and "\ufffd" not in chunk.decode("cp1252", "replace")
            for chunk in self._chunks()
        )


def decode(content: bytes) -> tuple[str, list[str]]:
    """Return the text, with every line ending as LF, and a warning if the encoding is a guess."""
    text = Text(io.BytesIO(content))
    return "".join(text.pieces()), text.warnings


def unix_lines(text: str) -> str:
    if "\r" not in text:
        return text
    if "\r\r" in text:  # Python's csv module writes CR CR LF on Windows
        text = re.sub(r"(?<!\r)\r++\n", "\n", text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _may_be_western(content: bytes) -> bool:
    """Excel's plain "CSV" is, but not a file that is partly UTF-8 or in another script."""
    # An accent before a quote or a no-break space, as in “CAFÉ”, is valid UTF-8 by chance.
    rest = re.sub(rb"[\xc4-\xff][\x85\x92-\x94\x96\x97\xa0\xab\xbb]+", b" ", content)
    return rest.decode("utf-8", "ignore").isascii() and not _OTHER_SCRIPT.search(content)
