"""The files that a package holds, and those that it points to."""

import posixpath
import re
from collections import Counter

from blindgrade.documents.formats import identify_bytes
from blindgrade.documents.scrubbing.names import is_local_path, last_segment
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.package import Package

_PLACES = {
    "image": "media/image",
    "audio": "media/media",
    "video": "media/media",
    "media": "media/media",
    "package": "embeddings/package",
    "oleObject": "embeddings/oleObject",
    "aFChunk": "afchunk",
}
_MEDIA = {"image", "audio", "video", "media"}
_PLAIN_EXTENSION = re.compile(r"\.[a-z0-9]{1,5}")


def scrub_embedded_files(package: Package, nesting: Nesting) -> None:
    """Scrub each one and give it a numbered name, since some writers keep the original's."""
    folder = posixpath.dirname(package.main.name)
    parts = package.parts()
    places = {found: _PLACES[kind] for kind in _PLACES for found in package.related(kind)}
    fonts = set(package.related("font"))
    taken = {part.name.lower() for part in parts if part not in places}
    counts: Counter[str] = Counter()
    for part in parts:
        extension = posixpath.splitext(part.name)[1].lower()
        if part.xml is None and part not in fonts:
            part.data = nesting.scrub(part.data, extension)
        if place := places.get(part):
            if not _PLAIN_EXTENSION.fullmatch(extension):
                extension = identify_bytes(part.data).extension if part.data else ".bin"
            while True:
                counts[place] += 1
                part.name = posixpath.join(folder, f"{place}{counts[place]}{extension}")
                if part.name.lower() not in taken:
                    break


def scrub_links(package: Package) -> None:
    """A link keeps the file's name, which formulas show, and loses the folders that lead to it."""
    for part in package.parts():
        for link in part.relationships:
            if not isinstance(link.target, str) or link.target.startswith("#"):
                continue
            on_the_web = re.match(r"(?i)https?://", link.target)
            if link.kind == "hyperlink":
                if is_local_path(link.target):
                    link.target = last_segment(link.target)
            elif link.kind in _MEDIA:
                if not on_the_web and link.target != "NULL":
                    link.target = "linked" + posixpath.splitext(last_segment(link.target))[1]
            else:
                # A workbook's address on SharePoint or OneDrive names its owner, too.
                link.target = last_segment(link.target.partition("?")[0])
