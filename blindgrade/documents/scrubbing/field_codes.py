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


def stand_in_for(instruction: str) -> str | None:
    """What a field should read if it names the author or the file."""
    kind, argument = _first_words(instruction)
    return _STAND_INS.get(argument if kind in {"DOCPROPERTY", "INFO"} else kind)


def must_be_frozen(instruction: str) -> bool:
    """Whether the field must become plain text."""
    kind, _ = _first_words(instruction)
    links_to_disk = kind in _LINK_FIELDS and has_local_path(instruction)
    return kind in _STAND_INS or kind in _PROPERTY_FIELDS or links_to_disk


def _first_words(instruction: str) -> tuple[str, str]:
    kind, argument, *_ = [*re.findall(r"\w+", instruction.upper()), "", ""]
    return kind, argument
