"""How much of a zip gets a preview, the zips inside it included.

Work is counted in rough seconds, from types and sizes. A clock would make a preview depend on the
machine and on what else it was doing.
"""

from blindgrade.documents.known_formats import Family
from blindgrade.documents.previews.result import Preview

SECONDS = 400
SECONDS_PER_ZIPPED_MEGABYTE = 2
MOST_MEMBERS = 1000
MOST_PARTS = 5000
MOST_UNPACKED_BYTES = 4 << 30

_MEGABYTE = 1 << 20
_SECONDS_PER_PAGE = 0.2
# Seconds for a file, seconds for each megabyte, and the megabytes beyond which it takes no longer.
_COSTS = {
    Family.DOCUMENT: (3, 0.5, 2048),
    Family.SLIDES: (3, 0.5, 2048),
    Family.OPEN_DOCUMENT: (4, 2, 2048),
    Family.RICH_TEXT: (3, 0.5, 2048),
    Family.LEGACY_OFFICE: (4, 2, 2048),
    Family.WORKBOOK: (2, 10, 20),
    Family.TABLE: (0.1, 2, 100),
    Family.PDF: (0.1, 0.2, 2048),
    Family.IMAGE: (0.1, 0.5, 50),
    Family.AUDIO: (1, 0.5, 2048),
    Family.VIDEO: (3, 2, 2048),
    Family.ARCHIVE: (0.1, 0, 0),
}
_COST_OF_TEXT = (0.05, 2, 32)


class Allowance:
    def __init__(self, zipped_bytes: int) -> None:
        self._seconds = SECONDS + SECONDS_PER_ZIPPED_MEGABYTE * zipped_bytes / _MEGABYTE
        self._members, self._parts, self._bytes = MOST_MEMBERS, MOST_PARTS, MOST_UNPACKED_BYTES

    def take_unpacking(self, size: int) -> bool:
        if self._members <= 0 or self._parts <= 0 or size > self._bytes:
            return False
        if not self._take(0.01 + 0.01 * size / _MEGABYTE):
            return False
        self._bytes -= size
        return True

    def take_neighbour(self, size: int) -> bool:
        """A stylesheet or picture is cleaned and stored again for each page that uses it."""
        return self._take(0.005 + size / _MEGABYTE)

    def take_preview(self, family: Family, size: int) -> bool:
        each, per_megabyte, most_megabytes = _COSTS.get(family, _COST_OF_TEXT)
        is_taken = self._take(each + per_megabyte * min(size / _MEGABYTE, most_megabytes))
        self._members -= is_taken
        return is_taken

    def count(self, preview: Preview) -> None:
        """How many pages a file has is known only afterwards."""
        self._parts -= len(preview.parts)
        pictures = sum(part.media_type.startswith("image/") for part in preview.parts)
        self._seconds -= _SECONDS_PER_PAGE * pictures

    def _take(self, seconds: float) -> bool:
        if seconds > self._seconds:
            return False
        self._seconds -= seconds
        return True
