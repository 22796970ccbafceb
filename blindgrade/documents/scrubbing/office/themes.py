"""A theme is named after the file or the person that it came from. Nothing is drawn by name."""

import re

from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.package import Package
from blindgrade.documents.scrubbing.safe_xml import drop_attributes, local_name

_NAME = "Name of a theme"
_STAND_INS = {
    "theme": "Office Theme",
    **dict.fromkeys(["clrScheme", "fontScheme", "fmtScheme"], "Office"),
}
_OFFICES_OWN = re.compile(r"(\d+_)?Office( Theme)?( 20\d\d ?[-–] ?20\d\d)?( Theme)?|")


def scrub_themes(package: Package, nesting: Nesting) -> None:
    for part in package.parts():
        for family in part.remove("themeFamily"):
            nesting.removed("Origin and ids of a theme", family.get("name", ""))
    for element in package.find_all(*_STAND_INS):
        name = element.get("name", "")
        if "drawingml" in str(element.tag) and not _OFFICES_OWN.fullmatch(name):
            element.set("name", nesting.replaced(_NAME, name, _STAND_INS[local_name(element)]))
    for colour in package.find_all("custClr"):
        for name in drop_attributes(colour, "name"):
            nesting.removed("Name of a theme's colour", name)
