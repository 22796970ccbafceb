"""Edit the ASCII in a file, and leave every other byte as it is, whatever the encoding."""

import codecs
from collections.abc import Callable

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


def edit_text(data: bytes, edit: Callable[[str], str]) -> bytes:
    encoding = _encoding(data)
    errors = "surrogatepass" if encoding in _WIDE else "surrogateescape"
    # Half a character may be left at the end of a wide file.
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    text = decoder.decode(data)
    return edit(text).encode(encoding, errors) + decoder.getstate()[0]


def wide_encoding(head: bytes) -> str | None:
    for encoding in _WIDE:
        if head.startswith(tuple(start.encode(encoding) for start in ("\ufeff", "<", "ISO"))):
            return encoding
    return None


def _encoding(data: bytes) -> str:
    if wide := wide_encoding(data):
        return wide
    try:
        data.decode()
    except UnicodeDecodeError:
        return "latin-1"
    return "utf-8"
