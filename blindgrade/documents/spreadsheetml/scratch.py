import shutil
import zipfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from lxml import etree

from .areas import Area
from .cells import column_of
from .formulas import areas_read_by
from .package import Element, Package, relationships_part
from .rewriting import SheetChanges, rewrite_sheet, serialized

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
    """A changed workbook, mostly one with sheets added to put a question to LibreOffice."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._changed: dict[str, Element] = {}
        self._sheets: dict[str, SheetChanges] = {}

    def sheet(self, part: str) -> SheetChanges:
        """What to do to one of the workbook's own sheets, on saving."""
        return self._sheets.setdefault(part, SheetChanges())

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

    def keep_only_values(self, formulas: Iterable[str]) -> None:
        """Keep the values that `formulas` read, as the grid shows them, and no sheet's formulas."""
        self.flatten_pivot_tables()
        areas = areas_read_by(formulas)
        for sheet in self._package.sheets:
            changes = self.sheet(sheet.part)
            if areas is not None:
                changes.rows.append(partial(_keep_within, areas.get(sheet.name.lower())))
            changes.rows.append(lambda row: etree.strip_elements(row, "{*}f"))
            changes.dropped |= {"conditionalFormatting", "drawing"}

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
        archive = self._package.archive
        with zipfile.ZipFile(target, "w") as copy:
            for name in dict.fromkeys([*archive.namelist(), *self._changed]):
                with copy.open(name, "w") as member:
                    if name in self._changed:
                        member.write(serialized(self._changed[name]))
                    elif name in self._sheets:
                        rewrite_sheet(self._package, name, self._sheets[name], member)
                    else:
                        with archive.open(name) as original:
                            shutil.copyfileobj(original, member)
        return target


def _keep_within(area: Area | None, row: Element) -> None:
    number = row.get("r")
    if area is None or (number and not area.top <= int(number) <= area.bottom):
        del row[:]
    elif all(columns := [column_of(cell) or 0 for cell in row]):
        for cell, column in zip(list(row), columns, strict=True):
            if not area.left <= column <= area.right:
                row.remove(cell)
