"""Check boxes, buttons and other form controls, as the words and state that they show."""

import re
from collections.abc import Mapping

from lxml import etree

from blindgrade.documents.spreadsheetml.formulas import references_in
from blindgrade.documents.spreadsheetml.package import Element, Package, find, without_namespaces

from .drawings import EMU_PER_PIXEL, Drawing, place
from .number_formats import format_value
from .sheets import Sheet

_SIGNS = {"Checkbox": "☐☑", "Radio": "○◉"}
_KINDS = {
    "Checkbox": "label",
    "Radio": "label",
    "Label": "label",
    "Button": "button",
    "Drop": "button",
}
_HIDDEN = re.compile(r"visibility:\s*hidden")


def read_controls(package: Package, sheet: Sheet, sheets: Mapping[str, Sheet]) -> list[Drawing]:
    """`sheets` are the workbook's, by their names in lower case."""
    controls = []
    for part in package.related(sheet.entry.part, "vmlDrawing"):
        # Excel leaves HTML's unclosed <br> in these.
        parser = etree.XMLParser(resolve_entities=False, recover=True)
        root = etree.fromstring(
            package.archive.read(part).replace(b"<br>", b" ") or b"<a/>", parser
        )
        for shape in without_namespaces(root).iter("shape") if root is not None else ():
            data = find(shape, "ClientData")
            kind = data.get("ObjectType", "Note")
            if kind in ("Note", "GBox") or _HIDDEN.search(shape.get("style", "")):
                continue
            corners = re.findall(r"\d+", data.findtext("Anchor", ""))
            if kind not in _KINDS or len(corners) != 8:
                sheet.notices.add("embedded objects" if kind == "Pict" else "form controls")
                continue
            text = " ".join("".join(map(str, find(shape, "textbox").itertext())).split())
            if kind in _SIGNS:
                text = f"{_SIGNS[kind][data.findtext('Checked', '0').strip() == '1']} {text}"
            elif kind == "Drop":
                text = f"{_chosen(data, sheet, sheets)} ▾"
            where = place(_anchor(list(map(int, corners))), sheet)
            if all(where[-2:]):
                controls.append(Drawing(_KINDS[kind], text.strip(), *where, part, None))
    return controls


def _anchor(numbers: list[int]) -> Element:
    """The same corners as an ordinary drawing gives them."""
    anchor = etree.Element("anchor")
    for name, corner in (("from", numbers[:4]), ("to", numbers[4:])):
        element = etree.SubElement(anchor, name)
        for tag, number in zip(("col", "colOff", "row", "rowOff"), corner, strict=True):
            etree.SubElement(element, tag).text = str(
                number * (EMU_PER_PIXEL if "Off" in tag else 1)
            )
    return anchor


def _chosen(data: Element, sheet: Sheet, sheets: Mapping[str, Sheet]) -> str:
    reference = next(references_in(data.findtext("FmlaRange", "")), None)
    chosen = data.findtext("Sel", "").strip()
    if not (reference and reference.area and chosen.isdecimal() and int(chosen)):
        return ""
    source = sheets.get((reference.sheet or "").lower(), sheet)
    cell = source.cells.get((reference.area.top + int(chosen) - 1, reference.area.left))
    return format_value(cell.value).text if cell else ""
