from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

from django.utils.safestring import SafeString


@dataclass(frozen=True)
class PreviewSource:
    """All that a viewer may know about a file."""

    name: str
    kind: str
    layout: dict[str, Any]
    url: str
    """The file's own page. A query string on it reaches the viewer, to pick a sheet, say."""
    read_part: Callable[[int], bytes]
    within: Mapping[str, str] = field(default_factory=dict)
    """For a member of an archive: the query that leads to it."""
    first_part: int = 0
    """For a member of an archive: where its parts begin among the archive's."""
    download_url: str = ""
    """Empty where downloads are off. For a member of an archive, the archive's."""

    def link(self, **query: object) -> str:
        """The address at which this viewer is called again, with `query`."""
        encoded = urlencode({**self.within, **query})
        return f"{self.url}?{encoded}" if encoded else self.url

    def part_url(self, index: int) -> str:
        return f"{self.url}parts/{self.first_part + index}/"

    def section(self, section: Mapping[str, Any], name: str, **within: str) -> "PreviewSource":
        """A preview that is stored inside this one, and the query that leads to it."""
        offset = section["first_part"]
        return replace(
            self,
            name=name,
            kind=section["kind"],
            layout=section["layout"],
            read_part=lambda index: self.read_part(offset + index),
            within={**self.within, **within},
            first_part=self.first_part + offset,
        )


Viewer = Callable[[PreviewSource, Mapping[str, str]], SafeString]
