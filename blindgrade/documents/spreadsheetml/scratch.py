from pathlib import Path

from lxml import etree

from .package import Element, Package, relationships_part

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_CONTENT_TYPES = "[Content_Types].xml"
_MEDIA_TYPES = {
    "worksheet": "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml",
    "drawing": "application/vnd.openxmlformats-officedocument.drawing+xml",
}


def append(parent: Element, tag: str, /, **attributes: str) -> Element:
    """Add a child in its parent's namespace."""
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), attributes)


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


class ScratchCopy:
    """A workbook with sheets added, to put a question to LibreOffice. Graders never get it."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._changed: dict[str, Element] = {}

    def edit(self, part: str) -> Element:
        if part not in self._changed:
            self._changed[part] = self._package.parse(part)
        return self._changed[part]

    def flatten_pivot_tables(self) -> None:
        """Leave only their cells. LibreOffice would rebuild them in a layout of its own."""
        for sheet in self._package.sheets:
            if self._package.related(sheet.part, "pivotTable"):
                for link in list(self.edit(relationships_part(sheet.part))):
                    if link.get("Type", "").endswith("/pivotTable"):
                        remove(link)

    def keep_only_values(self) -> None:
        """Drop the formulas, so that LibreOffice works from the values that the grid shows."""
        self.flatten_pivot_tables()
        for sheet in self._package.sheets:
            root = self.edit(sheet.part)
            for element in root.findall("{*}sheetData/*/*/{*}f"):
                remove(element)
            for element in root.findall("{*}conditionalFormatting") + root.findall("{*}drawing"):
                remove(element)

    def add_part(self, part: str, root: Element, *, kind: str | None = None) -> None:
        self._changed[part] = root
        if kind:
            types = self.edit(_CONTENT_TYPES)
            append(types, "Override", PartName=f"/{part}", ContentType=_MEDIA_TYPES[kind])

    def link(self, source: str, target: str, *, kind: str) -> str:
        listing = relationships_part(source)
        if source != self._package.main and listing not in self._changed:
            namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
            self.add_part(listing, etree.fromstring(f'<Relationships xmlns="{namespace}"/>'))
        links = self.edit(listing)
        identifier = f"scratch{len(links)}"
        append(
            links,
            "Relationship",
            Id=identifier,
            Type=f"{RELATIONSHIPS}/{kind}",
            Target=f"/{target}",
        )
        return identifier

    def add_sheet(self, content: str) -> tuple[str, Element]:
        """Add a last sheet with this XML in it. Gives its part and its root."""
        sheets = self.edit(self._package.main).findall("{*}sheets")[0]
        serial = str(100_000 + len(sheets))
        part = f"xl/worksheets/scratch{serial}.xml"
        root = etree.fromstring(
            f'<worksheet xmlns="{MAIN}" xmlns:r="{RELATIONSHIPS}">{content}</worksheet>'
        )
        self.add_part(part, root, kind="worksheet")
        entry = append(sheets, "sheet", name=f"scratch{serial}", sheetId=serial)
        entry.set(f"{{{RELATIONSHIPS}}}id", self.link(self._package.main, part, kind="worksheet"))
        return part, root

    def save(self, target: Path) -> Path:
        self._package.save_copy(target, self._changed)
        return target
