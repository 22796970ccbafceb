from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class PreviewSource:
    """All that a viewer may know about a file."""

    name: str
    kind: str
    layout: dict[str, Any]
    url: str
    """The file's own page. A query string on it reaches the viewer, to pick a sheet, say."""
    read_part: Callable[[int], bytes]

    def part_url(self, index: int) -> str:
        return f"{self.url}parts/{index}/"
