"""Word's field codes, which RTF shares: those that print a file's properties or hold a path."""

import re

from blindgrade.documents.scrubbing.names import has_local_path

FIELD_CODE, FIELD_RESULT = "Field code", "Name printed by a field"

_STAND_INS = {
    "AUTHOR": "Author",
    "LASTSAVEDBY": "Author",
    "USERNAME": "Author",
    "USERINITIALS": "A",
    "USERADDRESS": "Address",
    "FILENAME": "Document",
    "TEMPLATE": "Normal",
    "NAMEOFAPPLICATION": "Application",
}
_PROPERTY_FIELDS = {
    *("DOCPROPERTY", "DOCVARIABLE", "INFO", "TITLE", "SUBJECT", "KEYWORDS", "COMMENTS"),
    *("CREATEDATE", "SAVEDATE", "PRINTDATE", "EDITTIME", "REVNUM"),
}
_LINK_FIELDS = {"INCLUDEPICTURE", "INCLUDETEXT", "LINK", "HYPERLINK", "RD", "DDE", "DDEAUTO"}
_NAMED_BY_ARGUMENT = {"DOCPROPERTY", "DOCVARIABLE", "INFO"}
_FIRST_WORDS = re.compile(r"""\W*(\w*)\s*(?:["“]([^"”]*)|([^\s\\]*))""")
# The ends of properties' names, without spaces. Anyone can add a property, and name it freely.
_WRITER = (
    "authors?|creator|originator|preparer|typist|username"
    "|(?:prepared|saved|modified|edited|updated|created|written|authored|drafted|recorded)by"
)
_OTHER_PERSON = (
    "^manager|(?:^|document|doc)owner|editor|reviewer|approver|(?:reviewed|checked|approved)by"
)
_PEOPLE = {
    re.compile(rf"(?:{_WRITER})(?:email)?(?:display|full|first|last)?(?:name)?\d*$(?<!email)"): (
        "Author"
    ),
    re.compile(rf"(?:{_WRITER}|{_OTHER_PERSON})email(?:address)?$"): "Address",
    re.compile(rf"(?:{_OTHER_PERSON})(?:name)?\d*$"): "Name",
}


def stand_in_for(instruction: str) -> str | None:
    """What a field should read if it names a person or the file."""
    kind, argument = _first_words(instruction)
    return property_stand_in(argument) if kind in _NAMED_BY_ARGUMENT else _STAND_INS.get(kind)


def property_stand_in(name: str) -> str | None:
    """What text should read that prints the property `name`, if that names a person or the file."""
    name = re.sub(r"_x0020_|[\W_]", "", name).lower()
    people = (stand_in for ending, stand_in in _PEOPLE.items() if ending.search(name))
    return _STAND_INS.get(name.upper()) or next(people, None)


def must_be_frozen(instruction: str) -> bool:
    """Whether the field must become plain text."""
    kind, _ = _first_words(instruction)
    links_to_disk = kind in _LINK_FIELDS and has_local_path(instruction)
    return kind in _STAND_INS or kind in _PROPERTY_FIELDS or links_to_disk


def _first_words(instruction: str) -> tuple[str, str]:
    found = _FIRST_WORDS.match(instruction)
    return (found[1].upper(), found[2] or found[3] or "") if found else ("", "")
