"""Has LibreOffice draw a workbook's drawings, each alone on a page, to be put back in place."""

import math
import tempfile
from contextlib import closing
from copy import deepcopy
from pathlib import Path

import pypdfium2
from lxml import etree
from PIL.Image import Image

from blindgrade.documents.office import convert
from blindgrade.documents.previews.bitmaps import PDFIUM_LOCK
from blindgrade.documents.spreadsheetml.package import (
    Element,
    Package,
    find,
    integer,
    relationships_part,
)
from blindgrade.documents.spreadsheetml.scratch import RELATIONSHIPS, ScratchCopy, append, remove

from .drawings import EMU_PER_PIXEL, Drawing
from .text_width import PIXELS_PER_POINT

BLEED = 8
"""Pixels kept on each side of a drawing, for thick outlines and arrowheads."""

MOST_DRAWINGS = 500
SHARPNESS = 2
_ROOM_ON_A3 = (1500, 1040)
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing"


def draw(package: Package, drawings: list[Drawing]) -> None:
    """Give each drawing its picture. One that LibreOffice leaves blank gets none."""
    drawable = [drawing for drawing in drawings if drawing.content is not None][:MOST_DRAWINGS]
    if not drawable:
        return
    copy = ScratchCopy(package)
    book = copy.edit(package.main)
    for sheet in book.iterfind("{*}sheets/*"):
        sheet.set("state", "hidden")
    for view in book.iterfind("{*}bookViews/*"):
        view.set("activeTab", str(len(package.sheets)))
    for name in book.findall("{*}definedNames/*"):
        if name.get("name", "").startswith("_xlnm.Print"):
            remove(name)
    parts = sorted({drawing.part for drawing in drawable})
    charts = [copy.edit(chart) for part in parts for chart in package.related(part, "chart")]
    for chart in charts:
        _prefer_stored_points(chart)
        _name_series(chart)
    copy.keep_only_values(formula.text or "" for chart in charts for formula in chart.iter("{*}f"))
    for index, drawing in enumerate(drawable):
        _stage(package, copy, drawing, index)

    with tempfile.TemporaryDirectory() as folder:
        source, target = copy.save(Path(folder, "drawings.xlsx")), Path(folder, "drawings.pdf")
        convert(source, target, filter="calc_pdf_Export")
        with PDFIUM_LOCK, closing(pypdfium2.PdfDocument(target)) as document:
            # With a page too many or too few, pictures would land in each other's places.
            if len(document) == len(drawable):
                for drawing, page in zip(drawable, document, strict=True):
                    drawing.picture, drawing.bleed = _cut_out(page, drawing), BLEED


def _prefer_stored_points(chart: Element) -> None:
    """A pivot chart's ranges take in the grand total, and another workbook's are out of reach."""
    pivot = chart.find("{*}pivotSource")
    for formula in chart.findall(".//{*}ser//{*}f"):
        is_stored = formula.getnext() is not None
        if is_stored and (pivot is not None or "[" in (formula.text or "")):
            formula.text = ""
    if pivot is not None:
        remove(pivot)


def _name_series(chart: Element) -> None:
    """Excel calls a series with no name "Series1". LibreOffice would call it "Column B"."""
    series, body = chart.findall(".//{*}ser"), find(chart, "{*}chart")
    unnamed = [each for each in series if each.find("{*}tx") is None]
    # The name of a lone series would become the title, if the chart has none of its own.
    if len(series) == len(unnamed) == 1 and body.find("{*}title/{*}tx") is None:
        if body.find("{*}title") is not None:
            return
        etree.strip_elements(body, "{*}autoTitleDeleted")
        body.insert(0, append(body, "autoTitleDeleted", val="1"))
    for each in unnamed:
        name = append(each, "tx")
        append(name, "v").text = f"Series{integer(find(each, '{*}order'), 'val') + 1}"
        each.insert(2, name)


def _padded_size(drawing: Drawing) -> tuple[int, int]:
    return drawing.width + 2 * BLEED, drawing.height + 2 * BLEED


def _print_percent(drawing: Drawing) -> int:
    shares = (room / side for room, side in zip(_ROOM_ON_A3, _padded_size(drawing), strict=True))
    return math.floor(100 * min(1, *shares))


def _stage(package: Package, copy: ScratchCopy, drawing: Drawing, index: int) -> None:
    assert drawing.content is not None
    root = etree.Element(f"{{{_DRAWING}}}wsDr", nsmap={"xdr": _DRAWING})
    anchor = append(root, "absoluteAnchor")
    append(anchor, "pos", x=str(BLEED * EMU_PER_PIXEL), y=str(BLEED * EMU_PER_PIXEL))
    width, height = (str(max(1, side) * EMU_PER_PIXEL) for side in (drawing.width, drawing.height))
    append(anchor, "ext", cx=width, cy=height)
    anchor.append(deepcopy(drawing.content))
    append(anchor, "clientData")

    # Beside the original, so that its relative links still hold.
    part = f"{drawing.part.removesuffix('.xml')}-scratch{index}.xml"
    copy.add_part(part, root, kind="drawing")
    if (links := relationships_part(drawing.part)) in package.archive.namelist():
        copy.add_part(relationships_part(part), package.parse(links))
    sheet_part, sheet = copy.add_sheet(
        '<sheetData><row r="1"><c r="A1" t="inlineStr">'
        "<is><t>\N{NO-BREAK SPACE}</t></is></c></row></sheetData>"
        '<pageMargins left="0" right="0" top="0" bottom="0" header="0" footer="0"/>'
        f'<pageSetup paperSize="8" orientation="landscape" scale="{_print_percent(drawing)}"/>'
    )
    link = copy.link(sheet_part, part, kind="drawing")
    append(sheet, "drawing").set(f"{{{RELATIONSHIPS}}}id", link)


def _cut_out(page: pypdfium2.PdfPage, drawing: Drawing) -> Image | None:
    scale = _print_percent(drawing) / 100 / PIXELS_PER_POINT
    width, height = (side * scale for side in _padded_size(drawing))
    bitmap = page.render(
        scale=SHARPNESS * PIXELS_PER_POINT,
        crop=(0, max(0, page.get_height() - height), max(0, page.get_width() - width), 0),
        fill_color=(255, 255, 255, 0),
    )
    with closing(bitmap):
        picture: Image = bitmap.to_pil().copy()
    return picture if picture.getbbox() else None
