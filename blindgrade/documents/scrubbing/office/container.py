"""Read a package from its zip, and write it back in one fixed form.

The content types and relationships are written afresh, so they cannot name a part that has gone.
"""

import posixpath
import zipfile
from pathlib import Path
from typing import IO
from urllib.parse import quote, unquote

from lxml import etree

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing import safe_xml, zips
from blindgrade.documents.scrubbing.ledger import quoted
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.package import Package, Part, Relationship, is_markup

_CONTENT_TYPES = "[Content_Types].xml"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_DEFAULT_TYPES = {
    "rels": "application/vnd.openxmlformats-package.relationships+xml",
    "xml": "application/xml",
}
_INDISPENSABLE = {"worksheet", "chartsheet", "slide", "slideLayout", "slideMaster"}


def read_package(archive: zipfile.ZipFile, folder: Path, nesting: Nesting) -> Package:
    """Large embedded files are unpacked in `folder`."""
    zips.check_entries(archive, nesting)
    return _Reader(archive, folder, nesting).package()


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, folder: Path, nesting: Nesting) -> None:
        self._archive, self._folder, self._nesting = archive, folder, nesting
        self._entries = {_key(entry.filename): entry for entry in archive.infolist()}
        self._markup_bytes = 0
        self._parts: dict[str, Part] = {}
        self._unvisited: list[Part] = []
        types = safe_xml.parse(self._read(_key(_CONTENT_TYPES), markup=True), name=_CONTENT_TYPES)
        self._types = {
            _key(entry.get("PartName") or "." + entry.get("Extension", "")): content_type
            for entry in types
            if (content_type := entry.get("ContentType"))
        }

    def package(self) -> Package:
        root = Part("", "", b"")
        self._unvisited.append(root)
        while self._unvisited:
            self._read_relationships(self._unvisited.pop())
        for key, entry in self._entries.items():
            is_index = key.endswith((".rels", "/")) or key == _key(_CONTENT_TYPES)
            if key not in self._parts and not is_index:
                self._nesting.removed("Part that nothing uses", entry.filename)
        return Package(root)

    def _read_relationships(self, source: Part) -> None:
        key = _key(_relationships_name(source))
        if key not in self._entries:
            return
        dangling = []
        for entry in safe_xml.parse(self._read(key, markup=True), name=key):
            target, external = entry.get("Target", ""), entry.get("TargetMode") == "External"
            link = Relationship(entry.get("Id", ""), entry.get("Type", ""), target, external)
            source.relationships.append(link)
            if external or link.kind == "hyperlink" or target.startswith("#"):
                continue
            path = posixpath.join("/", posixpath.dirname(source.name), target.replace("\\", "/"))
            if part := self._part(_key(posixpath.normpath(path))):
                link.target = part
            elif link.kind in _INDISPENSABLE:
                raise DocumentError(
                    f"The file is damaged: a sheet or slide, {quoted(target)}, is missing from it."
                )
            else:
                dangling.append(link)
        source.unrelate(dangling)

    def _part(self, key: str) -> Part | None:
        if key in self._entries and key not in self._parts:
            extension = "." + key.rpartition(".")[2]
            content_type = self._types.get(key) or self._types.get(extension)
            content_type = content_type or _DEFAULT_TYPES.get(
                extension[1:], "application/octet-stream"
            )
            name = unquote(self._entries[key].filename).replace("\\", "/").lstrip("/")
            part = self._parts[key] = Part(quote(name), content_type, b"")
            markup = is_markup(content_type) or extension == ".vml"
            if markup or self._entries[key].file_size <= zips.MAX_BYTES_IN_MEMORY:
                part.data = self._read(key, markup=markup)
            else:
                target = self._folder / str(len(self._parts))
                part.file = zips.extract_entry(self._archive, self._entries[key], target)
            self._unvisited.append(part)
        return self._parts.get(key)

    def _read(self, key: str, *, markup: bool) -> bytes:
        entry = self._entries[key]
        self._markup_bytes += entry.file_size if markup else 0
        safe_xml.check_size(self._markup_bytes)
        if entry.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise DocumentError("The file is compressed in a way that Office cannot read.")
        data = zips.read_entry(self._archive, entry)
        for comment in safe_xml.comments_in(data) if markup else ():
            self._nesting.removed("Comment in the XML", comment)
        return data


def write_package(package: Package, target: IO[bytes]) -> None:
    parts = package.parts()
    entries: dict[str, bytes | Path] = {_CONTENT_TYPES: _content_types(parts)}
    for part in [package.root, *parts]:
        if part.relationships:
            entries[_relationships_name(part)] = _relationships(part)
    for part in parts:
        content = part.file or part.data
        entries[part.name] = content if part.xml is None else safe_xml.serialize(part.xml)
    with zipfile.ZipFile(target, "w") as archive:
        # Type sniffers expect the main part's folder right after the two package entries.
        for name in sorted(entries, key=lambda name: (name.startswith("docProps/"), name)):
            zips.write_entry(archive, name, entries[name])


def _content_types(parts: list[Part]) -> bytes:
    defaults, overrides = dict(_DEFAULT_TYPES), {}
    for part in sorted(parts, key=lambda part: part.name):
        extension = posixpath.splitext(part.name)[1][1:].lower()
        if not extension or defaults.setdefault(extension, part.content_type) != part.content_type:
            overrides["/" + part.name] = part.content_type
    root = _root("Types", f"{_PACKAGE}/content-types")
    for extension, content_type in sorted(defaults.items()):
        _add(root, "Default", Extension=extension, ContentType=content_type)
    for name, content_type in overrides.items():
        _add(root, "Override", PartName=name, ContentType=content_type)
    return safe_xml.serialize(root)


def _relationships(source: Part) -> bytes:
    root = _root("Relationships", f"{_PACKAGE}/relationships")
    for link in sorted(source.relationships, key=lambda link: (len(link.id), link.id)):
        target = link.target
        if isinstance(target, Part):
            target = posixpath.relpath("/" + target.name, "/" + posixpath.dirname(source.name))
        mode = {"TargetMode": "External"} if link.external else {}
        _add(root, "Relationship", Id=link.id, Type=link.type, Target=target, **mode)
    return safe_xml.serialize(root)


def _root(name: str, namespace: str) -> safe_xml.Element:
    return etree.Element(f"{{{namespace}}}{name}", nsmap={None: namespace})


def _add(root: safe_xml.Element, name: str, /, **attributes: str) -> None:
    etree.SubElement(root, safe_xml.qualified(root, name), attributes)


def _relationships_name(part: Part) -> str:
    folder, name = posixpath.split(part.name)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _key(name: str) -> str:
    """Part names are URLs, and their case does not count."""
    return unquote(name).replace("\\", "/").lstrip("/").lower()
