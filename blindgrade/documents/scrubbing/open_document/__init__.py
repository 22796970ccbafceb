"""OpenDocument text, spreadsheets, presentations and drawings."""

import posixpath
import re
import tempfile
import zipfile
from collections.abc import Container, Iterator
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing import safe_xml, zips
from blindgrade.documents.scrubbing.nesting import FileScrubber, Nesting
from blindgrade.documents.scrubbing.open_document.content import HREF, scrub_content
from blindgrade.documents.scrubbing.open_document.manifest import MANIFEST, Manifest
from blindgrade.documents.scrubbing.open_document.properties import scrub_meta, scrub_settings

# Embedded charts and formulas are folders with the same files as the top one.
_HOUSEKEEPING = {
    "Thumbnail": r"Thumbnails/.*",
    "Custom keys and toolbars": r"Configurations2/.*",
    "Digital signature": r"META-INF/.*signatures.*",
    "Earlier versions": r"Versions/.*|VersionList\.xml",
    "RDF metadata": r".*\.rdf",
    "Layout cache": r"layout-cache",
}
_BY_NAME = {
    "content.xml": scrub_content,
    "styles.xml": scrub_content,
    "meta.xml": scrub_meta,
    "settings.xml": scrub_settings,
}
_BUTTON_PICTURE = "{urn:oasis:names:tc:opendocument:xmlns:form:1.0}image-data"
_MEDIA = re.compile(r"((?:.*/)?(?:Pictures|Media))/[^/]*?(\.\w{1,5})?", re.IGNORECASE)
_MEANINGLESS_NAME = re.compile(r"([0-9A-F]{16,}|file\d+)(\.\w+)?")


def scrub_open_document(
    source: IO[bytes], target: IO[bytes], nesting: Nesting, scrub_large: FileScrubber
) -> None:
    with zipfile.ZipFile(source) as archive, tempfile.TemporaryDirectory() as folder:
        zips.check_entries(archive, nesting)
        entries = _work(archive, nesting)
        if "content.xml" not in entries:
            raise DocumentError("The file is damaged: its main part is missing.")
        trees = _parse(archive, entries, nesting)
        manifest = Manifest(archive)
        linked = dict.fromkeys(
            path for name in trees for *_, path in _links(name, trees[name], entries)
        )
        for name in list(entries):
            if not (name in manifest or name in linked or posixpath.basename(name) in _BY_NAME):
                nesting.removed("Part that nothing uses", name)
                del entries[name]
        names = _new_names([name for name in {**linked, **entries} if name in entries], nesting)
        contents: dict[str, bytes | Path] = {}
        for number, (name, entry) in enumerate(entries.items()):
            extension, shown = posixpath.splitext(name)[1], posixpath.basename(name)
            if name in trees:
                contents[name] = _scrub_markup(name, trees[name], names, nesting)
            elif entry.file_size <= zips.MAX_BYTES_IN_MEMORY:
                data = zips.read_entry(archive, entry)
                is_font = manifest.is_font(name)
                contents[name] = data if is_font else nesting.scrub(data, extension, name=shown)
            else:
                original = zips.extract_entry(archive, entry, Path(folder, "original"))
                contents[name] = large = Path(folder, str(number))
                with nesting.embedded(shown):
                    scrub_large(original, large, extension, nesting)
        with zipfile.ZipFile(target, "w") as copy:
            zips.write_entry(copy, "mimetype", manifest.media_type.encode())
            for name in sorted(contents, key=names.__getitem__):
                zips.write_entry(copy, names[name], contents[name])
            zips.write_entry(copy, MANIFEST, manifest.listing(names))


def _work(archive: zipfile.ZipFile, nesting: Nesting) -> dict[str, zipfile.ZipInfo]:
    kept = {}
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        name = entry.filename
        if name.endswith("/") or name in {"mimetype", MANIFEST}:
            continue
        zips.check_path(name, nesting)
        kinds = (
            what for what, path in _HOUSEKEEPING.items() if re.fullmatch(f"(.*/)?({path})", name)
        )
        if not (what := next(kinds, None)):
            kept[name] = entry
        elif entry.file_size:
            nesting.removed(what)
    return kept


def _parse(
    archive: zipfile.ZipFile, entries: dict[str, zipfile.ZipInfo], nesting: Nesting
) -> dict[str, safe_xml.Element]:
    markup = {name: entry for name, entry in entries.items() if name.endswith(".xml")}
    safe_xml.check_size(sum(entry.file_size for entry in markup.values()))
    trees = {}
    for name, entry in markup.items():
        if (data := zips.read_entry(archive, entry)).strip():
            for comment in safe_xml.comments_in(data):
                nesting.removed("Comment in the XML", comment)
            # Macros and formulas name a document type.
            trees[name] = safe_xml.parse(data, name=name, allow_doctype=True)
    return trees


def _links(
    name: str, root: safe_xml.Element, files: Container[str]
) -> Iterator[tuple[safe_xml.Element, str, str]]:
    """Each element that points to one of `files`, with its attribute and that file."""
    for attribute in (HREF, _BUTTON_PICTURE):
        for element in root.iterfind(f".//*[@{attribute}]"):
            address = element.get(attribute, "").lstrip("#")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(name), address))
            if path in files or (path := unquote(path)) in files:
                yield element, attribute, path


def _new_names(names: list[str], nesting: Nesting) -> dict[str, str]:
    """Pictures and recordings are numbered in order of use: some writers keep their names."""
    renamed, count = {}, 0
    for name in names:
        renamed[name] = name
        if media := _MEDIA.fullmatch(name):
            count += 1
            renamed[name] = f"{media[1]}/file{count:04}{(media[2] or '').lower()}"
            if not _MEANINGLESS_NAME.fullmatch(posixpath.basename(name)):
                nesting.removed("Name of an embedded file", posixpath.basename(name))
    return renamed


def _scrub_markup(
    name: str, root: safe_xml.Element, names: dict[str, str], nesting: Nesting
) -> bytes:
    for element, attribute, path in _links(name, root, names):
        if names[path] != path:
            address = posixpath.relpath(f"/{names[path]}", f"/{posixpath.dirname(name)}")
            element.set(attribute, address)
    if scrubber := _BY_NAME.get(posixpath.basename(name)):
        scrubber(root, nesting)
    return safe_xml.serialize(root)
