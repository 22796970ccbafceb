from blindgrade.documents.scrubbing.names import NEUTRAL_TIME, Authors
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.identities import Identifiers, rename_account
from blindgrade.documents.scrubbing.office.package import Package
from blindgrade.documents.scrubbing.safe_xml import drop_attributes, rewrite_attribute

_PROVENANCE = {
    "presenceInfo": "Account",
    "htmlPubPr": "Web publishing settings",
    "prnPr": "Printer settings",
    "modId": "Editing session ids",
    "taskDetails": "Assigned tasks",
    "reactions": "Reactions to comments",
}


def scrub_slides(package: Package, nesting: Nesting) -> None:
    package.remove(_PROVENANCE, nesting)
    if not package.main.related("authors"):
        # Modern comments, which have an `authors` part, are anchored to these ids.
        package.remove({"creationId": "Ids of slides and shapes"}, nesting)
    authors, identifiers = Authors(nesting), Identifiers()
    for author in package.find_all("cmAuthor", "author"):
        name = author.get("name", "")
        author.set("initials", authors.initials(name))
        rename_account(author, "name", authors.name(name), nesting)
        rewrite_attribute(author, "id", identifiers.replace)
    for comment in package.find_all("cm", "reply"):
        dates = drop_attributes(comment, "dt", "startDate", "dueDate")
        if dates or comment.get("created", NEUTRAL_TIME) != NEUTRAL_TIME:
            nesting.removed("Dates of comments")
        rewrite_attribute(comment, "created", lambda _: NEUTRAL_TIME)
        rewrite_attribute(comment, "authorId", identifiers.replace)
        rewrite_attribute(comment, "assignedTo", identifiers.replace)
    for thread in package.find_all("threadingInfo"):
        if drop_attributes(thread, "timeZoneBias"):
            nesting.removed("Time zones of comments")
