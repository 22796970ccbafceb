"""The files that a package holds, and those that it points to."""

import posixpath
import re
from collections import Counter
from urllib.parse import unquote

from blindgrade.documents.formats import identify, identify_bytes
from blindgrade.documents.scrubbing.names import is_local_path, last_segment, scrub_link_label
from blindgrade.documents.scrubbing.nesting import FileScrubber, Nesting
from blindgrade.documents.scrubbing.office.package import Package, Part, Relationship
from blindgrade.documents.scrubbing.safe_xml import rewrite_attribute

_PLACES = {
    "image": "media/image",
    "audio": "media/media",
    "video": "media/media",
    "media": "media/media",
    "package": "embeddings/package",
    "oleObject": "embeddings/oleObject",
    "aFChunk": "afchunk",
    # A warm LibreOffice goes on counting charts from the last file that it converted.
    "chart": "charts/chart",
}
_MEDIA = {"image", "audio", "video", "media"}
# The last three are shapes in VML, which hold their link themselves.
_LINKS = ("hyperlink", "hlinkClick", "hlinkHover", "hlinkMouseOver", "shape", "rect", "roundrect")
_LINK_LABELS = ("tooltip", "display", "invalidUrl", "docLocation", "href")
_NUMBERED = re.compile(
    r"(image|media|audio|chart|package|oleObject|afchunk|Microsoft_\w+?)\d*\.\w+"
)
_PLAIN_EXTENSION = re.compile(r"\.[a-z0-9]{1,5}")


def scrub_embedded_files(package: Package, nesting: Nesting, scrub_large: FileScrubber) -> None:
    """Scrub each one and give it a numbered name, since some writers keep the original's."""
    folder = posixpath.dirname(package.main.name)
    parts = package.parts()
    places = {found: _PLACES[kind] for kind in _PLACES for found in package.related(kind)}
    fonts = set(package.related("font"))
    taken = {part.name.lower() for part in parts if part not in places}
    counts: Counter[str] = Counter()
    for part in parts:
        extension = posixpath.splitext(part.name)[1].lower()
        name = unquote(posixpath.basename(part.name))
        if part.file and part not in fonts:
            with nesting.embedded(name):
                scrub_large(part.file, part.file.with_suffix(".copy"), extension, nesting)
            part.file.with_suffix(".copy").replace(part.file)
        elif part.xml is None and part not in fonts:
            part.data = nesting.scrub(part.data, extension, name=name)
        if place := places.get(part):
            if not _PLAIN_EXTENSION.fullmatch(extension):
                extension = _extension_by_content(part)
            if not _NUMBERED.fullmatch(name):
                nesting.removed("Name of an embedded file", name)
            while True:
                counts[place] += 1
                part.name = posixpath.join(folder, f"{place}{counts[place]}{extension}")
                if part.name.lower() not in taken:
                    break


def _extension_by_content(part: Part) -> str:
    if part.file:
        return identify(part.file).extension
    return identify_bytes(part.data).extension if part.data else ".bin"


def scrub_links(package: Package, nesting: Nesting) -> None:
    """A link keeps the file's name, which formulas show, and loses the folders that lead to it."""
    for part in package.parts():
        for link in part.relationships:
            if isinstance(link.target, str) and not link.target.startswith("#"):
                neutral = _neutral_address(link, link.target)
                link.target = nesting.replaced("Path of a linked file", link.target, neutral)
    for element in package.find_all(*_LINKS):
        for attribute in _LINK_LABELS:
            rewrite_attribute(element, attribute, lambda label: scrub_link_label(label, nesting))


def _neutral_address(link: Relationship, address: str) -> str:
    if link.kind == "hyperlink":
        return last_segment(address) if is_local_path(address) else address
    if link.kind not in _MEDIA:
        # A workbook's address on SharePoint or OneDrive names its owner, too.
        return last_segment(address.partition("?")[0])
    if re.match(r"(?i)https?://", address) or address == "NULL":
        return address
    return "linked" + posixpath.splitext(last_segment(address))[1]
