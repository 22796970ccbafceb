"""Read a package from its zip, and write it back in one fixed form.

The content types and relationships are written afresh, so they cannot name a part that has gone.
"""

import io
import posixpath
import zipfile
from urllib.parse import quote, unquote

from lxml import etree

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing import safe_xml
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.package import Package, Part, Relationship, is_markup

MAX_ENTRIES = 20_000
# Parsed XML takes ten to twenty times its size in memory.
MAX_MARKUP_BYTES = 200 << 20

_CONTENT_TYPES = "[Content_Types].xml"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_DEFAULT_TYPES = {
    "rels": "application/vnd.openxmlformats-package.relationships+xml",
    "xml": "application/xml",
}
_INDISPENSABLE = {"worksheet", "chartsheet", "slide", "slideLayout", "slideMaster"}


def read_package(data: bytes, nesting: Nesting) -> Package:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if len(archive.infolist()) > MAX_ENTRIES:
            raise DocumentError(f"The file has more than {MAX_ENTRIES:,} parts.")
        nesting.unpack(sum(entry.file_size for entry in archive.infolist()))
        return _Reader(archive).package()


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._entries = {_key(entry.filename): entry for entry in archive.infolist()}
        self._markup_bytes = 0
        self._parts: dict[str, Part] = {}
        self._unvisited: list[Part] = []
        types = safe_xml.parse(self._read(_key(_CONTENT_TYPES), markup=True))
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
        return Package(root)

    def _read_relationships(self, source: Part) -> None:
        key = _key(_relationships_name(source))
        if key not in self._entries:
            return
        dangling = []
        for entry in safe_xml.parse(self._read(key, markup=True)):
            target, external = entry.get("Target", ""), entry.get("TargetMode") == "External"
            link = Relationship(entry.get("Id", ""), entry.get("Type", ""), target, external)
            source.relationships.append(link)
            if external or link.kind == "hyperlink" or target.startswith("#"):
                continue
            path = posixpath.join("/", posixpath.dirname(source.name), target.replace("\\", "/"))
            if part := self._part(_key(posixpath.normpath(path))):
                link.target = part
            elif link.kind in _INDISPENSABLE:
                raise DocumentError("The file is damaged: a sheet or slide is missing from it.")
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
            data = self._read(key, markup=is_markup(content_type) or extension == ".vml")
            name = unquote(self._entries[key].filename).replace("\\", "/").lstrip("/")
            self._parts[key] = Part(quote(name), content_type, data)
            self._unvisited.append(self._parts[key])
        return self._parts.get(key)

    def _read(self, key: str, *, markup: bool) -> bytes:
        entry = self._entries[key]
        self._markup_bytes += entry.file_size if markup else 0
        if self._markup_bytes > MAX_MARKUP_BYTES:
            raise DocumentError(
                f"The file unpacks to more than {MAX_MARKUP_BYTES >> 20} MB of XML."
            )
        if entry.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise DocumentError("The file is compressed in a way that Office cannot read.")
        with self._archive.open(entry) as opened:
            # Without a size, an entry that lies about its own would be inflated whole.
            return opened.read(entry.file_size + 1)


def write_package(package: Package) -> bytes:
    parts = package.parts()
    entries = {_CONTENT_TYPES: _content_types(parts)}
    for part in [package.root, *parts]:
        if part.relationships:
            entries[_relationships_name(part)] = _relationships(part)
    for part in parts:
        entries[part.name] = part.data if part.xml is None else safe_xml.serialize(part.xml)
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        # Type sniffers expect the main part's folder right after the two package entries.
        for name in sorted(entries, key=lambda name: (name.startswith("docProps/"), name)):
            entry = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
            entry.create_system = 0
            archive.writestr(entry, entries[name], zipfile.ZIP_DEFLATED, compresslevel=6)
    return output.getvalue()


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
