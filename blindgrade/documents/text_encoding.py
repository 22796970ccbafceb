"""Text whose encoding nobody wrote down."""

import codecs
import re

import charset_normalizer

__all__ = ["decode_text", "is_text", "legacy_encoding"]

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SAMPLE_BYTES = 65536
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gbk", "cp949", "cp950"]
_CONTROLS = re.compile(r"[\x01-\x07\x0e-\x19\x1c-\x1f]")


def decode_text(data: bytes) -> str:
    """Read UTF-8, UTF-16, UTF-32 or a Windows code page. Bytes that fit none become U+FFFD."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    if unmarked := _unmarked_utf16(data):
        return data.decode(unmarked, errors="replace")
    text = data.decode("utf-8", errors="replace")
    faults = text.count("\ufffd") - data.count("\ufffd".encode())
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    # One stray byte must not turn the rest of a UTF-8 file into mojibake.
    if faults * 2 <= beyond_ascii:
        return text
    return data.decode(legacy_encoding(data), errors="replace")


def legacy_encoding(data: bytes) -> str:
    """For text that is not Unicode: Windows-1252, unless it is plainly in another script."""
    first = _BEYOND_ASCII.search(data)
    start = data.rfind(b"\n", 0, first.start()) + 1 if first else 0
    sample = data[start : start + _SAMPLE_BYTES]
    runs = list(map(len, _BEYOND_ASCII.findall(sample)))
    # Western accents stand alone or in pairs. In other scripts, whole words lie beyond ASCII.
    if sum(run for run in runs if run > 2) < max(6, sum(runs) * 0.4):
        return "cp1252"
    if len(sample) == _SAMPLE_BYTES:
        sample = sample.rpartition(b"\n")[0] or sample
    guess = charset_normalizer.from_bytes(sample, cp_isolation=_OTHER_SCRIPTS).best()
    return guess.encoding if guess else "cp1252"


def is_text(data: bytes) -> bool:
    """Whether the start of a file reads as text."""
    text = decode_text(data[:_SAMPLE_BYTES])
    return "\0" not in text and len(_CONTROLS.findall(text)) <= len(text) // 100


def _unmarked_utf16(data: bytes) -> str | None:
    """In mostly Latin UTF-16, every second byte is zero."""
    sample = data[:4096]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) < max(2, len(sample) * 0.3) or min(even, odd) > len(sample) * 0.02:
        return None
    return "utf-16-le" if odd > even else "utf-16-be"
