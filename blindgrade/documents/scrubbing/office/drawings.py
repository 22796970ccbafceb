"""Pictures and shapes, which all three applications describe in the same way."""

import re

from blindgrade.documents.scrubbing.names import NEUTRAL_TIME, names_a_file, scrub_alt_text
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.identities import Identifiers
from blindgrade.documents.scrubbing.office.package import Package
from blindgrade.documents.scrubbing.safe_xml import (
    Element,
    drop_attributes,
    find_all,
    local_name,
    rewrite_attribute,
)

_NAME = "Name of a picture or sound"
_VML_SHAPES = ("shape", "rect", "roundrect", "oval", "line", "polyline", "curve", "arc", "group")


def scrub_drawings(package: Package, nesting: Nesting) -> None:
    # imgProps holds a second copy of a picture, from before its effects, in a format of its own.
    package.remove({"imgProps": "Unedited copy of a picture"}, nesting)
    has_macros = bool(package.related("vbaProject"))
    for properties in package.find_all("cNvPr", "docPr"):
        _scrub_name(properties, nesting, has_macros=has_macros)
        _scrub_descriptions(properties, nesting, "descr", "title")
    for shape in package.find_all(*_VML_SHAPES):
        if drop_attributes(shape, "gfxdata"):  # a zip, with the shape's names in it
            nesting.removed("Second copy of a shape")
        _scrub_descriptions(shape, nesting, "alt", "title")
        if names_a_file(shape.get("id", "")):
            nesting.removed(_NAME, str(shape.attrib.pop("id")))
    for picture in package.find_all("imagedata", "fill"):
        if "vml" in str(picture.tag):
            address = picture.attrib.pop("{urn:schemas-microsoft-com:office:office}href", "")
            for name in [str(address), *drop_attributes(picture, "title", "althref", "src")]:
                nesting.replaced(_NAME, name, "")
    for sound in package.find_all("snd", "sndTgt", "wavAudioFile"):
        rewrite_attribute(sound, "name", lambda old: nesting.replaced(_NAME, old, "sound.wav"))
    for pivot_chart in package.find_all("pivotSource"):
        for source in find_all(pivot_chart, "name"):  # starts with the workbook's own name
            neutral = re.sub(r"^\[.*\]", "[Workbook.xlsx]", source.text or "")
            source.text = nesting.replaced("File name in a pivot chart", source.text or "", neutral)
    for stroke in package.find_all("timestamp"):
        rewrite_attribute(
            stroke, "timeString", lambda old: nesting.replaced("Time of ink", old, NEUTRAL_TIME)
        )
    _renumber_random_ids(package)


def _renumber_random_ids(package: Package) -> None:
    """Each library has its own fixed numbers, and LibreOffice draws new ones on every run."""
    for chart in package.related("chart"):
        numbers: dict[str, str] = {}
        for axis in chart.find_all("axId", "crossAx"):
            axis.set("val", numbers.setdefault(axis.get("val", ""), str(len(numbers) + 1)))
    identifiers = Identifiers()
    for field in package.find_all("fld"):
        rewrite_attribute(field, "id", identifiers.replace)


def _scrub_name(properties: Element, nesting: Nesting, *, has_macros: bool) -> None:
    name, parent = properties.get("name", ""), properties.getparent()
    is_picture = parent is not None and (
        local_name(parent) == "nvPicPr"
        or (local_name(properties) == "docPr" and bool(find_all(parent, "pic")))
    )
    # Macros find pictures by name, and so does the Morph transition when it starts with "!!".
    name_matters = has_macros or name.startswith("!!")
    if names_a_file(name) or (is_picture and not name_matters):
        properties.set("name", f"Picture {properties.get('id', '1')}")
        if not re.fullmatch(r"(Picture|Image)? ?\d*", name):
            nesting.removed(_NAME, name)
    elif name.startswith("Google Shape;"):
        properties.set("name", f"Shape {properties.get('id', '1')}")
        nesting.removed("Shape names from Google's editors")
    elif name.startswith("MSIPCM"):  # the box that prints a label, described by the label's data
        properties.set("name", f"Shape {properties.get('id', '1')}")
        drop_attributes(properties, "descr")
        nesting.removed("Sensitivity label")


def _scrub_descriptions(element: Element, nesting: Nesting, *attributes: str) -> None:
    for attribute in attributes:
        if description := scrub_alt_text(element.get(attribute, ""), nesting):
            element.set(attribute, description)
        else:
            element.attrib.pop(attribute, None)
