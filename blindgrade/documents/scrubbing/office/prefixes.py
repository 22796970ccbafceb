"""Undo the `ns0:` prefixes of Python's ElementTree.

They show that a script edited the file. They also leave `mc:Ignorable` naming prefixes that no
longer exist, which Word refuses.
"""

import re

from lxml import etree

from blindgrade.documents.scrubbing.safe_xml import Element

_STANDARD = "http://schemas.openxmlformats.org"
_MICROSOFT = "http://schemas.microsoft.com/office"
_MC = f"{_STANDARD}/markup-compatibility/2006"
_SPREADSHEET = f"{_STANDARD}/spreadsheetml/2006/main"
_NAMESPACES = {
    "a": f"{_STANDARD}/drawingml/2006/main",
    "c": f"{_STANDARD}/drawingml/2006/chart",
    "m": f"{_STANDARD}/officeDocument/2006/math",
    "mc": _MC,
    "p": f"{_STANDARD}/presentationml/2006/main",
    "pic": f"{_STANDARD}/drawingml/2006/picture",
    "r": f"{_STANDARD}/officeDocument/2006/relationships",
    "w": f"{_STANDARD}/wordprocessingml/2006/main",
    "wp": f"{_STANDARD}/drawingml/2006/wordprocessingDrawing",
    "xdr": f"{_STANDARD}/drawingml/2006/spreadsheetDrawing",
    "a14": f"{_MICROSOFT}/drawing/2010/main",
    "a16": f"{_MICROSOFT}/drawing/2014/main",
    "c14": f"{_MICROSOFT}/drawing/2007/8/2/chart",
    "p14": f"{_MICROSOFT}/powerpoint/2010/main",
    "p15": f"{_MICROSOFT}/powerpoint/2012/main",
    "w14": f"{_MICROSOFT}/word/2010/wordml",
    "w15": f"{_MICROSOFT}/word/2012/wordml",
    "w16": f"{_MICROSOFT}/word/2018/wordml",
    "w16cex": f"{_MICROSOFT}/word/2018/wordml/cex",
    "w16cid": f"{_MICROSOFT}/word/2016/wordml/cid",
    "w16du": f"{_MICROSOFT}/word/2023/wordml/word16du",
    "w16se": f"{_MICROSOFT}/word/2015/wordml/symex",
    "wp14": f"{_MICROSOFT}/word/2010/wordprocessingDrawing",
    "wpc": f"{_MICROSOFT}/word/2010/wordprocessingCanvas",
    "wpg": f"{_MICROSOFT}/word/2010/wordprocessingGroup",
    "wps": f"{_MICROSOFT}/word/2010/wordprocessingShape",
    "x14": f"{_MICROSOFT}/spreadsheetml/2009/9/main",
    "x14ac": f"{_MICROSOFT}/spreadsheetml/2009/9/ac",
    "x15": f"{_MICROSOFT}/spreadsheetml/2010/11/main",
    "xr": f"{_MICROSOFT}/spreadsheetml/2014/revision",
    "xr2": f"{_MICROSOFT}/spreadsheetml/2015/revision2",
    "xr3": f"{_MICROSOFT}/spreadsheetml/2016/revision3",
    "o": "urn:schemas-microsoft-com:office:office",
    "v": "urn:schemas-microsoft-com:vml",
    "w10": "urn:schemas-microsoft-com:office:word",
    "x": "urn:schemas-microsoft-com:office:excel",
}
_PREFIXES: dict[str, str | None] = {uri: prefix for prefix, uri in _NAMESPACES.items()}
_PREFIXES[_SPREADSHEET] = None
_GENERATED = re.compile(r"ns\d+")
_IGNORABLE = f"{{{_MC}}}Ignorable"


def with_usual_prefixes(root: Element) -> Element:
    declared = dict(root.nsmap)
    for prefix, uri in root.nsmap.items():
        usual = _PREFIXES.get(uri, prefix)
        if _GENERATED.fullmatch(prefix or "") and declared.get(usual, uri) == uri:
            declared[usual] = declared.pop(prefix)
    for choice in root.iter(f"{{{_MC}}}Choice"):
        for required in choice.get("Requires", "").split():
            if required not in choice.nsmap and required in _NAMESPACES:
                declared[required] = _NAMESPACES[required]
    if declared != root.nsmap:
        renamed = etree.Element(root.tag, dict(root.attrib), nsmap=declared)
        renamed.text = root.text
        renamed.extend(list(root))
        root = renamed
    if ignorable := root.get(_IGNORABLE):
        root.set(_IGNORABLE, " ".join(name for name in ignorable.split() if name in declared))
    if root.get(_IGNORABLE) == "":
        del root.attrib[_IGNORABLE]
    return root
