"""Store text as Excel does: once, in one table, in order of first use.

Scripts tend to write it inline. Rebuilding the table also drops strings that no cell uses.
"""

import copy
import posixpath

from lxml import etree

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.package import Package, Part
from blindgrade.documents.scrubbing.safe_xml import Element, qualified

_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class _Table:
    def __init__(self, namespace: str) -> None:
        self.root = etree.Element(f"{{{namespace}}}sst", nsmap={None: namespace})
        self._indexes: dict[object, str] = {}

    def index(self, string: Element) -> str:
        key = tuple((node.tag, node.text, *node.items()) for node in string.iterdescendants())
        if key not in self._indexes:
            self._indexes[key] = str(len(self._indexes))
            item = etree.SubElement(self.root, qualified(self.root, "si"))
            item.extend([copy.deepcopy(child) for child in string])
        return self._indexes[key]


def share_strings(package: Package, nesting: Nesting) -> None:
    workbook = package.main
    namespace = etree.QName(workbook.find_all("workbook")[0]).namespace or ""
    cell_tag, value_tag, inline_tag, formula_tag = (
        f"{{{namespace}}}{name}" for name in ("c", "v", "is", "f")
    )
    old = [item for part in workbook.related("sharedStrings") for item in part.find_all("si")]
    table, uses = _Table(namespace), 0
    moved: dict[str, str] = {}
    had_inline = False
    for part in package.parts():
        for cell in () if part.xml is None else part.xml.iter(cell_tag):
            kind = cell.get("t")
            if kind not in {"s", "inlineStr", "str"}:
                continue
            children = {child.tag: child for child in cell}
            value, inline = children.get(value_tag), children.get(inline_tag)
            if kind == "s" and value is not None and value.text:
                if value.text not in moved:
                    moved[value.text] = table.index(_old_string(old, value.text))
                value.text = moved[value.text]
            elif formula_tag in children:
                if inline is not None:
                    _set_value(cell, inline, "str", "".join(inline.itertext()))
                continue
            elif inline is not None:
                _set_value(cell, inline, "s", table.index(inline))
                had_inline = True
            elif value is not None and value.text:
                _set_value(cell, value, "s", table.index(_plain_string(value)))
            else:
                del cell.attrib["t"]
                continue
            uses += 1
    if had_inline:
        nesting.removed("Text stored inline, as scripts write it")
    if len(old) > len(moved):
        nesting.removed("Text that no cell uses")
    _replace_table(package, table, uses)


def _old_string(strings: list[Element], index: str) -> Element:
    if not 0 <= int(index) < len(strings):
        raise DocumentError("The workbook is damaged: the text of some cells is missing.")
    return strings[int(index)]


def _plain_string(value: Element) -> Element:
    string = etree.Element(qualified(value, "is"))
    text = etree.SubElement(string, qualified(value, "t"))
    text.text = value.text
    if value.text and value.text != value.text.strip():
        text.set(_SPACE, "preserve")
    return string


def _set_value(cell: Element, holder: Element, kind: str, text: str) -> None:
    for other in cell.findall(qualified(cell, "v")):
        if other is not holder:
            cell.remove(other)
    holder.clear()
    holder.tag, holder.text = qualified(cell, "v"), text
    cell.set("t", kind)


def _replace_table(package: Package, table: _Table, uses: int) -> None:
    workbook = package.main
    parts = workbook.related("sharedStrings")
    if not uses:
        workbook.unrelate(link for link in workbook.relationships if link.kind == "sharedStrings")
        return
    if not parts:
        name = posixpath.join(posixpath.dirname(workbook.name), "sharedStrings.xml")
        parts = [Part(name, _CONTENT_TYPE, b"")]
        base = package.root.relationships[0].type.rpartition("/")[0]
        workbook.relate(f"{base}/sharedStrings", parts[0])
    table.root.set("count", str(uses))
    table.root.set("uniqueCount", str(len(table.root)))
    parts[0].xml = table.root
