"""Pictures inside Markdown and notebooks. Each becomes a part, which the viewer links to."""

import hashlib
from pathlib import Path

from lxml import etree

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.previews.gathering import Gathering
from blindgrade.documents.previews.image import preview_image
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.previews.web import svg
from blindgrade.documents.previews.web.resources import Resources, looks_like_svg

MOST_PICTURES = 1000


class Pictures:
    def __init__(self, parts: Gathering, resources: Resources) -> None:
        self.parts, self.resources = parts, resources
        self._stored: dict[bytes, int | None] = {}

    def part_at(self, address: str) -> int | None:
        content = self.resources.read(address)
        return self.part_of(content) if content else None

    def part_of(self, content: bytes) -> int | None:
        """None for a picture that is damaged, or one too many."""
        key = hashlib.sha256(content).digest()
        if key not in self._stored and len(self._stored) < MOST_PICTURES:
            try:
                self._stored[key] = self._store(content)
            except (DocumentError, etree.XMLSyntaxError, ValueError):
                self._stored[key] = None
        return self._stored.get(key)

    def _store(self, content: bytes) -> int:
        if looks_like_svg(content):
            drawing = svg.clean_svg(content, self.resources)
            return self.parts.add(drawing.content, ".svg", svg.MEDIA_TYPE)

        def redraw(folder: Path) -> Preview:
            (folder / "original").write_bytes(content)
            return preview_image(folder / "original", folder)

        return int(self.parts.include(redraw)["first_part"])
