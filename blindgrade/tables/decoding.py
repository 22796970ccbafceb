"""Bytes to text, in the encodings that editors and spreadsheets save."""

import codecs
import re

from blindgrade.errors import Refusal
from blindgrade.tables.problems import quoted

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_ADVICE = "Save the table as UTF-8 (in Excel: “CSV UTF-8”)."


def encoding_of(start: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    if re.match(rb"([^\0]\0){2}", start):
        return "utf-16-le"
    if re.match(rb"(\0[^\0]){2}", start):
        return "utf-16-be"
    return "utf-8"


def decode(content: bytes) -> tuple[str, list[str]]:
    """Return the text, with every line ending as LF, and a warning if the encoding is a guess."""
    encoding = encoding_of(content)
    warnings = []
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        western = _as_western(content) if encoding == "utf-8" else None
        if western is None:
            line = content[: error.start].count(b"\n") + 1
            raise Refusal(f"Line {line} is in an unknown text encoding. {_ADVICE}") from None
        text = western
        example = quoted(text[max(0, error.start - 15) : error.start + 15])
        warnings.append(
            f"The table is not UTF-8, so it was read as Windows-1252, which gives {example}. "
            f"Is that wrong? {_ADVICE}"
        )
    # MS-DOS tools end a file with Ctrl-Z.
    return unix_lines(text).removesuffix("\x1a"), warnings


def unix_lines(text: str) -> str:
    return re.sub(r"\r+\n|\r", "\n", text)


def _as_western(content: bytes) -> str | None:
    """Read Excel's plain "CSV", unless it is partly UTF-8 or its runs of letters are no accents."""
    if not content.decode("utf-8", "ignore").isascii() or re.search(rb"[\x80-\xff]{4}", content):
        return None
    try:
        return content.decode("cp1252")
    except UnicodeDecodeError:
        return None
