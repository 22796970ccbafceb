"""The people in a workbook's notes, threaded comments and shared history."""

from blindgrade.documents.scrubbing.names import NEUTRAL_TIME, Authors, signature_of
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.identities import Identifiers, rename_account
from blindgrade.documents.scrubbing.office.package import Package, Part
from blindgrade.documents.scrubbing.safe_xml import (
    Element,
    drop_attributes,
    find_all,
    rewrite_attribute,
)

# The "author" of a note that mirrors a threaded comment is that comment's id.
_MIRROR = "tc={"


def rename_commenters(package: Package, nesting: Nesting) -> None:
    authors, identifiers = Authors(nesting), Identifiers()
    workbook = package.main
    if not any(package.related("threadedComment")):
        for part in workbook.related("person"):
            for person in part.find_all("person"):
                nesting.removed("List of people", person.get("displayName", ""))
        workbook.unrelate(link for link in workbook.relationships if link.kind == "person")
    for person in package.find_all("person"):
        rename_account(person, "displayName", authors.name(person.get("displayName", "")), nesting)
        rewrite_attribute(person, "id", identifiers.replace)
    for comment in package.find_all("threadedComment", "mention"):
        if drop_attributes(comment, "dT"):
            nesting.removed("Dates of comments")
        rewrite_attribute(comment, "personId", identifiers.replace)
        rewrite_attribute(comment, "mentionpersonId", identifiers.replace)
    notes = package.related("comments")
    names = {author.text for part in notes for author in part.find_all("author") if author.text}
    for part in notes:
        _rename_note_authors(part, names | nesting.people, authors)
    for entry in package.find_all("header", "userInfo", "rcmt"):
        for attribute in ("userName", "name", "author"):
            rewrite_attribute(entry, attribute, authors.name)
        rewrite_attribute(
            entry, "dateTime", lambda old: nesting.replaced("Date of a change", old, NEUTRAL_TIME)
        )


def _rename_note_authors(part: Part, names: set[str], authors: Authors) -> None:
    has_mirrors = False
    for author in part.find_all("author"):
        if (author.text or "").startswith(_MIRROR):
            has_mirrors = True
        else:
            author.text = authors.name(author.text or "")
    for note in part.find_all("comment"):
        if not has_mirrors:
            drop_attributes(note, "uid")
        texts = find_all(note, "t")
        if signature := signature_of("".join(text.text or "" for text in texts), names):
            _replace_start(texts, len(signature), authors.name(signature))


def _replace_start(texts: list[Element], length: int, replacement: str) -> None:
    """The first `length` characters may be spread over several runs."""
    for text in texts:
        old = text.text or ""
        text.text = replacement + old[length:] or None
        length, replacement = max(0, length - len(old)), ""
