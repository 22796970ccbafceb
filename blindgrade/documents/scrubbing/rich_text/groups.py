"""RTF as a tree. A group is a list, and each other item is a token exactly as it was written."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from blindgrade.documents.errors import TRUNCATED, DocumentError

Group: TypeAlias = list["bytes | Group"]

_WORD = re.compile(rb"\\([a-zA-Z]+)(-?\d+)? ?")
_TOKEN = re.compile(_WORD.pattern + rb"|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
_OPEN_ENDED_WORD = re.compile(rb"\\[a-zA-Z]+(-?\d+)?")
_WOULD_JOIN = re.compile(rb"[a-zA-Z0-9 -]")


def parse(data: bytes) -> Group:
    """Whatever follows the outermost group is dropped, as readers ignore it."""
    open_groups: list[Group] = []
    position = data.index(b"{")
    while token := _TOKEN.match(data, position):
        end = token.end() + (max(0, int(token[2] or 0)) if token[1] == b"bin" else 0)
        if token[0] == b"{":
            open_groups.append([])
        elif token[0] != b"}":
            open_groups[-1].append(data[position:end])
        elif len(open_groups) == 1:
            if b"\\par" in data[end:]:
                raise DocumentError("The rich text file is damaged: its braces do not match.")
            return open_groups[0]
        else:
            closed = open_groups.pop()
            open_groups[-1].append(closed)
        position = end
    raise DocumentError(TRUNCATED)


def serialize(group: Group) -> bytes:
    written, previous = [b"{"], b""
    for item in group:
        token = serialize(item) if isinstance(item, list) else item
        # What once ended the last word may have been removed.
        if _WOULD_JOIN.match(token) and _OPEN_ENDED_WORD.fullmatch(previous):
            written.append(b" ")
        written.append(token)
        previous = token or previous
    return b"".join([*written, b"}"])


def word(item: "bytes | Group") -> str:
    """A control word's name, without its number. Empty for anything else."""
    found = _WORD.match(item) if isinstance(item, bytes) else None
    return found[1].decode() if found else ""


def number(token: bytes) -> int:
    found = _WORD.match(token)
    return int(found[2] or 0) if found else 0


def destination(group: Group) -> str:
    """The word that says what a group is for."""
    for item in group:
        if isinstance(item, list) or item.strip() not in {b"", b"\\*"}:
            return word(item)
    return ""


def subgroups(group: Group, name: str | None = None) -> list[Group]:
    found = (item for item in group if isinstance(item, list))
    return [item for item in found if name is None or destination(item) == name]


def is_text(item: "bytes | Group") -> bool:
    return isinstance(item, bytes) and item != b"\\*" and word(item) in {"", "u"}


def text_of(group: Group, encoding: str) -> str:
    """Good enough to show and compare: `\\u` is taken to have the usual one fallback byte."""
    text, pending, skip = "", b"", 0
    for token in _tokens(group):
        if word(token) == "u":
            text += pending.decode(encoding, errors="replace") + chr(number(token) % 65536)
            pending, skip = b"", 1
        elif is_text(token) and (piece := _unescaped(token)):
            pending, skip = pending + piece[skip:], 0
    return (text + pending.decode(encoding, errors="replace")).strip()


def set_text(group: Group, text: str) -> None:
    """Put `text` where the group's own began, so that it keeps its formatting."""
    places = [(owner, index) for owner, index in _places(group) if _unescaped(owner[index])]
    for owner, index in places:
        owner[index] = b""
    owner, index = places[0] if places else (group, len(group))
    owner[index : index + 1] = [b"".join(map(_escaped, text))]


def _tokens(group: Group) -> Iterator[bytes]:
    return (item for owner, index in _places(group) if isinstance(item := owner[index], bytes))


def _places(group: Group) -> Iterator[tuple[Group, int]]:
    for index, item in enumerate(group):
        if is_text(item):
            yield group, index
        elif isinstance(item, list) and (item[:1] != [b"\\*"] or destination(item) == "ud"):
            yield from _places(item)


def _unescaped(token: "bytes | Group") -> bytes:
    if isinstance(token, list):
        return b""
    if token.startswith(b"\\'") and len(token) == 4:
        return bytes.fromhex(token[2:].decode())
    return token.removeprefix(b"\\").translate(None, b"\r\n")


def _escaped(character: str) -> bytes:
    if not character.isascii():
        units = memoryview(character.encode("utf-16", errors="surrogatepass")[2:]).cast("h")
        return b"".join(b"\\u%d?" % unit for unit in units)
    return (b"\\" if character in "\\{}" else b"") + character.encode()
