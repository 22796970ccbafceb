"""Making text from a server or a command safe to store and to show."""

import re

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_PARTLY_MASKED = re.compile(r"[\w-]{2,}\*{3,}[\w-]*|\*{3,}[\w-]{2,}")
HIDDEN = "[key]"


def storable(text: str) -> str:
    """PostgreSQL takes no NUL, and UTF-8 no half of a surrogate pair."""
    if not _UNSTORABLE.search(text):
        return text
    # A stream may split a pair over two events.
    joined = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return joined.replace("\0", "\ufffd")


def error_without_key(text: str, key: str | None) -> str:
    if key:
        # A key as short as "x" is hidden only where it stands alone.
        pattern = re.escape(key) if len(key) >= 8 else rf"(?<!\w){re.escape(key)}(?!\w)"
        text = re.sub(pattern, HIDDEN, text)
    return storable(_PARTLY_MASKED.sub(HIDDEN, text))


def reply_without_key(text: str, key: str | None) -> str:
    """Local servers take a plain word as their key, which must stay in the model's work."""
    is_secret = key and (len(key) >= 20 or (len(key) >= 8 and not key.isalpha()))
    return storable(text.replace(key, HIDDEN) if key and is_secret else text)
