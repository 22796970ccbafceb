"""What scrubbing took out of a file, and what it had to leave. It names people: never show it
to a grader."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Entry:
    place: str
    """The file inside the outermost one, as in `data.zip › chart.png`. Empty for the outermost."""
    what: str
    value: str = ""


@dataclass(frozen=True)
class ScrubRecord:
    removed: tuple[Entry, ...] = ()
    left: tuple[Entry, ...] = ()
    """Metadata that is known, or likely, to remain in something that is part of the work."""
    unscrubbed: tuple[str, ...] = ()
    """The places of files inside this one that could not be scrubbed, and may name their maker."""
    originals: tuple[str, ...] = ()
    """The SHA-256 of each member of a zip that was copied as it was. No preview may show one."""

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "ScrubRecord":
        """The reverse of `dataclasses.asdict`."""
        return cls(
            removed=tuple(Entry(**entry) for entry in data["removed"]),
            left=tuple(Entry(**entry) for entry in data["left"]),
            unscrubbed=tuple(data["unscrubbed"]),
            originals=tuple(data["originals"]),
        )
