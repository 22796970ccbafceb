"""A package's list of its files. It is written afresh, so it cannot name one that has gone."""

import posixpath
import zipfile

from lxml import etree

from blindgrade.documents.scrubbing import safe_xml, zips

MANIFEST = "META-INF/manifest.xml"

_NAMESPACE = "urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"
_PATH, _TYPE, _VERSION = (
    f"{{{_NAMESPACE}}}{key}" for key in ("full-path", "media-type", "version")
)


class Manifest:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        def read(name: str) -> bytes:
            safe_xml.check_size(archive.getinfo(name).file_size)
            return zips.read_entry(archive, archive.getinfo(name))

        self.media_type = read("mimetype").decode().strip()
        self._version: str | None = None
        self._entries: dict[str, dict[str, str]] = {}
        if MANIFEST in archive.namelist():
            root = safe_xml.parse(read(MANIFEST), name=MANIFEST, allow_doctype=True)
            self._version = root.get(_VERSION)
            for entry in root:
                kept = {key: value for key in (_TYPE, _VERSION) if (value := entry.get(key))}
                self._entries[entry.get(_PATH, "")] = kept

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def is_font(self, name: str) -> bool:
        return "font" in self._entries.get(name, {}).get(_TYPE, "")

    def listing(self, new_names: dict[str, str]) -> bytes:
        """The manifest of a package whose files are the keys of `new_names`, renamed."""
        entries = {"/": self._entries.get("/", {}) | {_TYPE: self.media_type}}
        for name, new_name in new_names.items():
            guessed = {_TYPE: "text/xml"} if name.endswith(".xml") else {}
            entries[new_name] = guessed | self._entries.get(name, {})
            folder = posixpath.dirname(name) + "/"
            if folder != "/" and self._entries.get(folder):  # an embedded document
                entries[folder] = self._entries[folder]
        root = etree.Element(f"{{{_NAMESPACE}}}manifest", nsmap={"manifest": _NAMESPACE})
        if self._version:
            root.set(_VERSION, self._version)
        for name, attributes in sorted(entries.items()):
            tag = safe_xml.qualified(root, "file-entry")
            etree.SubElement(root, tag, {_PATH: name, _TYPE: ""} | attributes)
        return safe_xml.serialize(root)
