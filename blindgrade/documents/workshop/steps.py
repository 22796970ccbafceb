"""What a workshop can do. Each step reads `source`, writes in `folder`, and returns plain JSON."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from blindgrade.documents.errors import NoScrubber
from blindgrade.documents.formats import identify
from blindgrade.documents.known_formats import BY_EXTENSION
from blindgrade.documents.passages import read_passages
from blindgrade.documents.previews import dispatch
from blindgrade.documents.scrubbing.whole_file import scrub_whole_file


def scrub(source: Path, folder: Path, extension: str) -> dict[str, Any]:
    try:
        copy = scrub_whole_file(source, folder, extension=extension)
    except NoScrubber as error:
        found = identify(source, extension=extension)
        return {"no_scrubber": str(error), "extension": found.extension}
    return {
        "name": copy.path.name,
        "extension": copy.format.extension,
        "record": asdict(copy.record),
    }


def preview(
    source: Path, folder: Path, extension: str, withheld: Sequence[str] = ()
) -> dict[str, Any]:
    made = dispatch.preview(source, BY_EXTENSION[extension], folder, withheld=set(withheld))
    parts = [[part.path.name, part.media_type] for part in made.parts]
    return {"kind": made.kind, "layout": made.layout, "parts": parts}


def passages(source: Path, folder: Path, extension: str) -> dict[str, Any]:
    with (folder / "passages.jsonl").open("w") as lines:
        for passage in read_passages(source, BY_EXTENSION[extension]):
            print(json.dumps([passage.place, passage.text]), file=lines)
    return {"name": "passages.jsonl"}


STEPS: dict[str, Callable[..., dict[str, Any]]] = {
    "scrubbed": scrub,
    "previewed": preview,
    "read": passages,
}
"""By the word that ends "The file could not be …"."""
