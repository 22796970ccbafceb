"""The accounts behind modern comments in Excel and PowerPoint."""

import re

from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.safe_xml import Element

_GUID = re.compile(r"\{[0-9A-Fa-f-]{36}\}")


class Identifiers:
    """Renumbers people's GUIDs, which can follow them from file to file."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def replace(self, text: str) -> str:
        return _GUID.sub(self._stand_in, text)

    def _stand_in(self, guid: re.Match[str]) -> str:
        number = self._numbers.setdefault(guid[0].upper(), len(self._numbers) + 1)
        return f"{{00000000-0000-4000-8000-{number:012X}}}"


def rename_account(person: Element, name_attribute: str, name: str, nesting: Nesting) -> None:
    """Make it what Office writes for someone who is not signed in."""
    person.set(name_attribute, name)
    if "userId" in person.attrib or "providerId" in person.attrib:
        person.set("userId", nesting.replaced("Account", person.get("userId", ""), name))
        person.set("providerId", "None")
