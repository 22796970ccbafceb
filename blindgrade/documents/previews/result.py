from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Part:
    """One file of a preview, such as a page image or a block of rows."""

    path: Path
    media_type: str


@dataclass(frozen=True)
class Preview:
    """Data for a viewer: `layout` is plain JSON, and refers to `parts` by index."""

    kind: str
    layout: dict[str, Any]
    parts: tuple[Part, ...] = ()
