"""Rich text. Groups and control words that describe the file go, and all else stays as written."""

import codecs
import re

from blindgrade.documents.scrubbing.field_codes import (
    FIELD_CODE,
    FIELD_RESULT,
    must_be_frozen,
    stand_in_for,
)
from blindgrade.documents.scrubbing.names import Authors, names_a_file, scrub_alt_text
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.rich_text.embedded import scrub_object, scrub_picture
from blindgrade.documents.scrubbing.rich_text.groups import (
    Group,
    destination,
    parse,
    serialize,
    set_text,
    subgroups,
    text_of,
    word,
)

_SESSIONS, _DATES = "Editing session ids", "Dates of comments and changes"
_SHOWN_GROUPS = {
    "generator": "Application",
    "template": "Attached template",
    "nextfile": "Path of a linked file",
    "comment": "Comment in the markup",
    "author": "Author",
    "operator": "Last saved by",
    "doccomm": "Description",
    "hlinkbase": "Base of links",
    **{name: name.title() for name in ("title", "subject", "keywords", "company", "manager")},
}
_OTHER_GROUPS = {
    "info": "Properties",
    "userprops": "Custom properties",
    "rsidtbl": _SESSIONS,
    "datastore": "Custom XML",
    # A zip, with the theme's names in it. The text gives its own fonts and colours.
    "themedata": "Copy of the theme",
    "docvar": "Document variables",
    "mailmerge": "Mail merge source",
    "filetbl": "Path of a linked file",
    "protusertbl": "People allowed to edit",
    "private": "A program's private data",
    **dict.fromkeys(["atndate", "atntime"], _DATES),
    **dict.fromkeys(["creatim", "revtim", "printim", "buptim"], "Dates of saving and printing"),
}
_DATE_WORDS = {
    *("revdttm", "revdttmdel", "crdate", "prdate", "srdate"),
    *("trdate", "mvdate", "dfrdate", "pnrdate"),
}
_SESSION_WORD = re.compile(r"\w*rsid(root)?")
# The first entry in the table of editors, which stands for nobody.
_NOBODY = "Unknown"


def scrub_rich_text(data: bytes, nesting: Nesting) -> bytes:
    document = parse(data)
    _Scrubber(_encoding(data), nesting).scrub(document)
    return serialize(document)


def _encoding(data: bytes) -> str:
    page = re.search(rb"\\ansicpg(\d+)", data[:4096])
    try:
        return codecs.lookup(f"cp{int(page[1]) if page else 1252}").name
    except LookupError:
        return "cp1252"


class _Scrubber:
    def __init__(self, encoding: str, nesting: Nesting) -> None:
        self._encoding, self._nesting, self._authors = encoding, nesting, Authors(nesting)

    def scrub(self, group: Group) -> None:
        group[:] = [item for item in group if self._stays(item)]
        for child in subgroups(group):
            match destination(child):
                case "revtbl":
                    self._rename_editors(child)
                case "atnauthor":
                    set_text(child, self._authors.name(self._text(child)))
                case "atnid":
                    set_text(child, "A")
                case "field":
                    self._freeze(child)
                case "pict":
                    scrub_picture(child, self._nesting)
                case "objdata":
                    scrub_object(child, self._nesting)
            self.scrub(child)

    def _text(self, group: Group) -> str:
        return text_of(group, self._encoding)

    def _stays(self, item: bytes | Group) -> bool:
        if isinstance(item, bytes):
            name = word(item)
            label = _DATES if name in _DATE_WORDS else _SESSION_WORD.fullmatch(name) and _SESSIONS
            if label:
                self._nesting.removed(label)
            return not label
        name = destination(item)
        if name in _SHOWN_GROUPS:
            self._nesting.replaced(_SHOWN_GROUPS[name], self._text(item).rstrip(";"), "")
        elif name in _OTHER_GROUPS:
            self._nesting.removed(_OTHER_GROUPS[name])
            self._note_properties(item)
        else:
            return name != "sp" or self._shape_property_stays(item)
        return False

    def _note_properties(self, group: Group) -> None:
        for child in subgroups(group):
            if self._stays(child):  # a wrapper, as around a title in two encodings
                self._note_properties(child)
        pairs = zip(subgroups(group, "propname"), subgroups(group, "staticval"), strict=False)
        for name, value in pairs:
            self._nesting.removed("Custom property", f"{self._text(name)}: {self._text(value)}")

    def _rename_editors(self, table: Group) -> None:
        """Changes refer to an editor by position."""
        names = [name.strip() for name in self._text(table).split(";")[:-1]]
        stand_ins = [name if name == _NOBODY else self._authors.name(name) for name in names]
        table[:] = [b"\\*", b"\\revtbl"]
        for name in stand_ins:
            table.append([f"{name};".encode()])

    def _freeze(self, field: Group) -> None:
        instruction = "".join(map(self._text, subgroups(field, "fldinst")))
        if not must_be_frozen(instruction):
            return
        self._nesting.removed(FIELD_CODE, instruction)
        results = subgroups(field, "fldrslt")
        field[:] = [item for result in results for item in result if word(item) != "fldrslt"]
        if stand_in := stand_in_for(instruction):
            set_text(field, self._nesting.replaced(FIELD_RESULT, self._text(field), stand_in))

    def _shape_property_stays(self, group: Group) -> bool:
        name = "".join(map(self._text, subgroups(group, "sn")))
        if name == "metroBlob":  # a zip, with the shape's names in it
            self._nesting.removed("Second copy of a shape")
            return False
        for value in subgroups(group, "sv"):
            if name in {"wzName", "pibName", "fillBlipName"}:
                if (text := self._text(value)) and (name != "wzName" or names_a_file(text)):
                    self._nesting.removed("Name of a picture or sound", text)
                    return False
            elif name == "wzDescription":
                description = scrub_alt_text(self._text(value), self._nesting)
                if description != self._text(value):
                    set_text(value, description)
        return True
