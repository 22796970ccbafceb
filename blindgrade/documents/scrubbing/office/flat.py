"""Word's "XML Document" and PowerPoint's "XML Presentation": a package written as one XML file."""

import base64
import zipfile
from pathlib import Path

from lxml import etree

from blindgrade.documents.scrubbing import safe_xml

_FLAT = "{http://schemas.microsoft.com/office/2006/xmlPackage}"
_TYPES = "http://schemas.openxmlformats.org/package/2006/content-types"


def pack_if_flat(source: Path, target: Path) -> bool:
    """Write the ordinary package that holds the same parts. False for XML of another kind."""
    safe_xml.check_size(source.stat().st_size)
    root = safe_xml.parse(source.read_bytes())
    if root.tag != f"{_FLAT}package":
        return False
    types = etree.Element(f"{{{_TYPES}}}Types", nsmap={None: _TYPES})
    with zipfile.ZipFile(target, "w") as archive:
        for part in root.iterfind(f"{_FLAT}part"):
            name, content_type = (part.get(_FLAT + key, "") for key in ("name", "contentType"))
            etree.SubElement(
                types, f"{{{_TYPES}}}Override", PartName=name, ContentType=content_type
            )
            if (markup := part.find(f"{_FLAT}xmlData/*")) is not None:
                content = etree.tostring(markup, with_tail=False)
            else:
                content = base64.b64decode(part.findtext(f"{_FLAT}binaryData", ""))
            archive.writestr(name.lstrip("/"), content)
        archive.writestr("[Content_Types].xml", safe_xml.serialize(types))
    return True
