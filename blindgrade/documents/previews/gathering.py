"""The parts of a preview that is made of several things, in one flat folder."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from blindgrade.documents.previews.result import Part, Preview


class Gathering:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.parts: list[Part] = []

    def add(self, content: bytes, extension: str, media_type: str) -> int:
        """Store one part, and return its index."""
        path = self._next_path(extension)
        path.write_bytes(content)
        self.parts.append(Part(path, media_type))
        return len(self.parts) - 1

    def include(self, make: Callable[[Path], Preview]) -> dict[str, Any]:
        """Take in the preview that `make` writes in the folder it is given.

        Returns the section by which a viewer finds it again. If `make` fails, nothing is kept.
        """
        first_part = len(self.parts)
        with TemporaryDirectory(dir=self.folder) as scratch:
            made = make(Path(scratch))
            for part in made.parts:
                path = part.path.replace(self._next_path(part.path.suffix))
                self.parts.append(Part(path, part.media_type))
        return {"kind": made.kind, "layout": made.layout, "first_part": first_part}

    def finish(self, kind: str, layout: dict[str, Any]) -> Preview:
        return Preview(kind, layout, tuple(self.parts))

    def _next_path(self, extension: str) -> Path:
        return self.folder / f"part-{len(self.parts) + 1}{extension}"
