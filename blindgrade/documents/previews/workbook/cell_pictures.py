"""Pictures placed in cells, and other rich values. Each is stored as #VALUE! for older Excels."""

from PIL import Image

from blindgrade.documents.spreadsheetml.areas import Area, Position
from blindgrade.documents.spreadsheetml.package import Element, Package, find, integer

from .drawing_pictures import MOST_DRAWINGS, SHARPNESS
from .drawings import Drawing
from .sheets import Sheet

_PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
_PICTURE_KEY = "_rvRel:LocalImageIdentifier"


def read_cell_pictures(package: Package, sheet: Sheet) -> list[Drawing]:
    """Also takes the stand-in error out of each such cell."""
    if not sheet.rich_values:
        return []
    values, pictures = _rich_values(package), _picture_parts(package)
    merges = {merge[:2]: merge for merge in sheet.merges}
    drawings: list[Drawing] = []
    for position, index in sheet.rich_values.items():
        cell, value = sheet.cells.get(position), values.get(index, {})
        # A real error such as #SPILL! is stored in the same way.
        if not cell or not value or "errorType" in value:
            continue
        cell.value = value.get("_DisplayString") or ""
        if _PICTURE_KEY in value or "WebImageIdentifier" in value:
            drawing = _over(sheet, position, merges.get(position), value.get("Text", ""))
            part = pictures.get(value.get(_PICTURE_KEY, ""))
            if part and len(drawings) < MOST_DRAWINGS:
                _fit(package, part, drawing)
            drawings.append(drawing)
    return drawings


def _rich_values(package: Package) -> dict[int, dict[str, str]]:
    """By a cell's `vm` attribute, which leads through three lists."""
    structures = package.read_related(package.main, "rdRichValueStructure").findall("s")
    keys = dict(enumerate([key.get("n", "") for key in each] for each in structures))

    def fields(value: Element) -> dict[str, str]:
        texts = (field.text or "" for field in value.iterfind("v"))
        return dict(zip(keys.get(integer(value, "s"), []), texts, strict=False))

    stored = package.read_related(package.main, "rdRichValue").iterfind("rv")
    values = dict(enumerate(map(fields, stored)))
    metadata = package.read_related(package.main, "sheetMetadata")
    blocks = metadata.iterfind("futureMetadata[@name='XLRICHVALUE']/bk")
    indexes = dict(enumerate(integer(find(block, ".//rvb"), "i") for block in blocks))
    return {
        number: values.get(indexes.get(integer(find(block, "rc"), "v"), -1), {})
        for number, block in enumerate(metadata.iterfind("valueMetadata/bk"), 1)
    }


def _picture_parts(package: Package) -> dict[str, str]:
    parts = {}
    for listing in package.related(package.main, "richValueRel"):
        links = package.relationships(listing)
        for index, entry in enumerate(package.read(listing).iter("rel")):
            if link := links.get(entry.get("id", "")):
                parts[str(index)] = link.part
    return parts


def _over(sheet: Sheet, position: Position, merge: Area | None, text: str) -> Drawing:
    area = merge or Area(*position, *position)
    rows = map(sheet.row, range(area.top, area.bottom + 1))
    columns = map(sheet.column, range(area.left, area.right + 1))
    width, height = (sum(line.size for line in lines) for lines in (columns, rows))
    return Drawing("picture", text, area, 0, 0, width, height, sheet.entry.part, None)


def _fit(package: Package, part: str, drawing: Drawing) -> None:
    """As large as its cell allows, and centred in it."""
    try:
        with (
            package.archive.open(part) as file,
            Image.open(file, formats=_PICTURE_FORMATS) as image,
        ):
            picture = image.convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return
    scale = min(drawing.width / picture.width, drawing.height / picture.height)
    width, height = (max(1, round(side * scale)) for side in picture.size)
    picture.thumbnail((SHARPNESS * width, SHARPNESS * height))
    drawing.left, drawing.top = (drawing.width - width) // 2, (drawing.height - height) // 2
    drawing.width, drawing.height, drawing.picture = width, height, picture
