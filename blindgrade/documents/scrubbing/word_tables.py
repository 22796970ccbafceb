"""The lists of people and paths in a binary Word file that cannot be converted. Sizes are kept."""

import struct

from blindgrade.documents.scrubbing.nesting import Nesting

_WORD_97, _ENCRYPTED_FLAG, _SECOND_TABLE_FLAG = 0xC1, 0x100, 0x200
# The header's list of places in the table stream, and positions in that list.
_PLACES_AT, _SETTINGS, _ASSOCIATED, _COMMENTERS, _EDITORS, _SAVED_BY = 154, 31, 32, 36, 51, 71
_SAVE_TIME = 87
_LISTS = {
    _ASSOCIATED: "Author, title or template",
    _SAVED_BY: "Earlier authors and paths",
    _COMMENTERS: "Name of a commenter or editor",
    _EDITORS: "Name of a commenter or editor",
}


def table_name(document: bytes) -> str | None:
    """The stream that goes with a `WordDocument` stream, if it is in a form that is known."""
    if len(document) < _PLACES_AT + 8 * (_SAVE_TIME + 1):
        return None
    version, flags = struct.unpack_from("<2xH6xH", document)
    if version < _WORD_97 or flags & _ENCRYPTED_FLAG:
        return None
    return "1Table" if flags & _SECOND_TABLE_FLAG else "0Table"


def scrub_table(table: bytes, document: bytes, nesting: Nesting) -> bytes:
    def place(position: int) -> memoryview:
        start, size = struct.unpack_from("<II", document, _PLACES_AT + 8 * position)
        return memoryview(scrubbed)[start : start + size]

    scrubbed = bytearray(table)
    if any(history := place(_SETTINGS)[20:38]):
        nesting.removed("Dates of saving and printing")
        history[:] = bytes(len(history))
    for position, what in _LISTS.items():
        for number, name in enumerate(_strings(place(position)), start=1):
            old = bytes(name).decode("utf-16-le", errors="replace")
            stand_in = f"Author {number}" if position in {_COMMENTERS, _EDITORS} else ""
            if old != "Unknown":
                new = stand_in[-(len(name) // 2) :].ljust(len(name) // 2)
                nesting.replaced(what, old.strip(), new.strip())
                name[:] = new.encode("utf-16-le")
    return bytes(scrubbed)


def without_save_time(document: bytes, nesting: Nesting) -> bytes:
    """One entry in the header's list of places is no place, but the time of the last save."""
    time = slice(_PLACES_AT + 8 * _SAVE_TIME, _PLACES_AT + 8 * (_SAVE_TIME + 1))
    if not table_name(document) or not any(document[time]):
        return document
    nesting.removed("Dates of saving and printing")
    return document[: time.start] + bytes(8) + document[time.stop :]


def _strings(block: memoryview) -> list[memoryview]:
    """Each has its length before it. A header, if any, says how many bytes follow each."""
    position, extra = (
        (6, int.from_bytes(block[4:6], "little")) if bytes(block[:2]) == b"\xff\xff" else (0, 0)
    )
    strings = []
    while position + 2 <= len(block):
        end = position + 2 + 2 * int.from_bytes(block[position : position + 2], "little")
        if position + 2 < end <= len(block):
            strings.append(block[position + 2 : end])
        position = end + extra
    return strings
