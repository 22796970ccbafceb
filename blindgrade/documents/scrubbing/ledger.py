"""One list of a ScrubRecord while it is being written. A file cannot make it long."""

import re
from collections import Counter

from blindgrade.documents.scrubbing.record import Entry

MAX_ENTRIES = 500
MAX_VALUES = 20
MAX_CHARACTERS = 200

# Databases and JSON refuse some of these.
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")


class Ledger:
    def __init__(self) -> None:
        self._entries: dict[Entry, None] = {}
        self._values: Counter[tuple[str, str]] = Counter()

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, place: str, what: str, value: str) -> None:
        place, what = _short(place), _short(what)
        entry = Entry(place, what, _short(value))
        if entry not in self._entries and self._values[place, what] >= MAX_VALUES:
            entry = Entry(place, what, "and others")
        if entry not in self._entries:
            self._entries[entry] = None
            self._values[place, what] += 1

    def truncate(self, length: int) -> None:
        while len(self._entries) > length:
            entry, _ = self._entries.popitem()
            self._values[entry.place, entry.what] -= 1

    def entries(self) -> tuple[Entry, ...]:
        """The outermost file's come first, so they are the last to be cut."""
        entries = sorted(self._entries, key=lambda entry: bool(entry.place))
        if len(entries) > MAX_ENTRIES:
            more = f"{len(entries) - MAX_ENTRIES:,}"
            entries[MAX_ENTRIES:] = [Entry("", "Further items, not listed", more)]
        return tuple(entries)


def quoted(name: str) -> str:
    """The name of a part or member, fit for a message."""
    return f"“{_short(name)}”"


def _short(text: str) -> str:
    text = _UNPRINTABLE.sub(" ", text[: 10 * MAX_CHARACTERS]).strip()
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"
