"""Pictures and shapes, which all three applications describe in the same way."""

import re

from blindgrade.documents.scrubbing.names import NEUTRAL_TIME, names_a_file, scrub_alt_text
from blindgrade.documents.scrubbing.office.package import Package
from blindgrade.documents.scrubbing.safe_xml import (
    Element,
    drop_attributes,
    find_all,
    local_name,
    rewrite_attribute,
)

_VML_SHAPES = ("shape", "rect", "roundrect", "oval", "line", "polyline", "curve", "arc", "group")


def scrub_drawings(package: Package) -> None:
    # imgProps holds a second copy of a picture, from before its effects, in a format of its own.
    package.remove("imgProps")
    has_macros = bool(package.related("vbaProject"))
    for properties in package.find_all("cNvPr", "docPr"):
        _scrub_name(properties, has_macros=has_macros)
        _scrub_descriptions(properties, "descr", "title")
    for shape in package.find_all(*_VML_SHAPES):
        drop_attributes(shape, "gfxdata")  # a zipped copy of the shape, with its names
        _scrub_descriptions(shape, "alt", "title")
        if names_a_file(shape.get("id", "")):
            del shape.attrib["id"]
    for picture in package.find_all("imagedata", "fill"):
        if "vml" in str(picture.tag):
            drop_attributes(picture, "title", "althref", "src")
            picture.attrib.pop("{urn:schemas-microsoft-com:office:office}href", None)
    for sound in package.find_all("snd", "sndTgt", "wavAudioFile"):
        rewrite_attribute(sound, "name", lambda _: "sound.wav")
    for pivot_chart in package.find_all("pivotSource"):
        for source in find_all(pivot_chart, "name"):  # starts with the workbook's own name
            source.text = re.sub(r"^\[.*\]", "[Workbook.xlsx]", source.text or "")
    for stroke in package.find_all("timestamp"):
        rewrite_attribute(stroke, "timeString", lambda _: NEUTRAL_TIME)


def _scrub_name(properties: Element, *, has_macros: bool) -> None:
    name, parent = properties.get("name", ""), properties.getparent()
    is_picture = parent is not None and (
        local_name(parent) == "nvPicPr"
        or (local_name(properties) == "docPr" and bool(find_all(parent, "pic")))
    )
    # Macros find pictures by name, and so does the Morph transition when it starts with "!!".
    name_matters = has_macros or name.startswith("!!")
    if names_a_file(name) or (is_picture and not name_matters):
        properties.set("name", f"Picture {properties.get('id', '1')}")
    elif re.match(r"Google Shape;", name):
        properties.set("name", f"Shape {properties.get('id', '1')}")


def _scrub_descriptions(element: Element, *attributes: str) -> None:
    for attribute in attributes:
        if description := scrub_alt_text(element.get(attribute, "")):
            element.set(attribute, description)
        else:
            element.attrib.pop(attribute, None)
