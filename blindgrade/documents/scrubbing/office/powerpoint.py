from blindgrade.documents.scrubbing.names import NEUTRAL_TIME, Authors
from blindgrade.documents.scrubbing.office.identities import Identifiers, rename_account
from blindgrade.documents.scrubbing.office.package import Package
from blindgrade.documents.scrubbing.safe_xml import drop_attributes, rewrite_attribute


def scrub_slides(package: Package) -> None:
    package.remove("presenceInfo", "htmlPubPr", "prnPr", "modId", "taskDetails", "reactions")
    if not package.main.related("authors"):
        # Modern comments, which have an `authors` part, are anchored to these ids.
        package.remove("creationId")
    authors, identifiers = Authors(), Identifiers()
    for author in package.find_all("cmAuthor", "author"):
        name = author.get("name", "")
        author.set("initials", authors.initials(name))
        rename_account(author, "name", authors.name(name))
        rewrite_attribute(author, "id", identifiers.replace)
    for comment in package.find_all("cm", "reply"):
        drop_attributes(comment, "dt", "startDate", "dueDate")
        rewrite_attribute(comment, "created", lambda _: NEUTRAL_TIME)
        rewrite_attribute(comment, "authorId", identifiers.replace)
        rewrite_attribute(comment, "assignedTo", identifiers.replace)
    for thread in package.find_all("threadingInfo"):
        drop_attributes(thread, "timeZoneBias")
