"""XML from strangers: nothing is fetched, and comments, which often name a tool, are dropped."""

import itertools
import re
from collections.abc import Callable
from typing import TypeAlias

from lxml import etree

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.ledger import quoted

Element: TypeAlias = etree._Element

# Parsed XML takes ten to twenty times its size in memory.
MAX_MARKUP_BYTES = 200 << 20

_COMMENT = re.compile(rb"<!--(.{0,400}?)-->", re.DOTALL)
_DECLARATION = b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\r\n'


def check_size(total_bytes: int) -> None:
    """Call with the size of all the XML that is to be in memory at once."""
    if total_bytes > MAX_MARKUP_BYTES:
        raise DocumentError(f"The file unpacks to more than {MAX_MARKUP_BYTES >> 20} MB of XML.")


def parse(data: bytes, *, name: str = "", allow_doctype: bool = False) -> Element:
    """With the `name` of the part, a fault in its XML is a DocumentError that says where."""
    parser = etree.XMLParser(
        # libxml2 bounds the growth of internal entities, which drawing programs do use.
        resolve_entities="internal" if allow_doctype else False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if not name:
            raise
        raise DocumentError(
            f"The file is damaged: its part {quoted(name)} is not well-formed XML "
            f"at line {error.lineno}."
        ) from error
    if root.getroottree().docinfo.doctype and not allow_doctype:
        raise DocumentError("The file declares XML entities, which Office files may not do.")
    return root


def comments_in(data: bytes) -> list[str]:
    """The first few of those that `parse` drops."""
    found = itertools.islice(_COMMENT.finditer(data), 20) if b"<!--" in data else ()
    return [comment[1].decode(errors="replace") for comment in found]


def serialize(root: Element) -> bytes:
    return _DECLARATION + etree.tostring(root, encoding="utf-8")


def local_name(node: Element | str) -> str:
    """Matching by local name covers both the strict and the transitional Office namespaces."""
    return (node if isinstance(node, str) else str(node.tag)).rpartition("}")[2]


def qualified(beside: Element, name: str) -> str:
    """`name` in the namespace of another element."""
    return "".join(str(beside.tag).rpartition("}")[:2]) + name


def find_all(root: Element, *names: str) -> list[Element]:
    return list(root.iter([f"{{*}}{name}" for name in names]))


def detach(element: Element) -> None:
    """Remove an element, and leave the text that follows it."""
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        return
    if element.tail and previous is not None:
        previous.tail = (previous.tail or "") + element.tail
    elif element.tail:
        parent.text = (parent.text or "") + element.tail
    parent.remove(element)


def drop_attributes(element: Element, *names: str) -> list[str]:
    """Returns the values that they had."""
    dropped = {key: value for key, value in element.items() if local_name(key) in names}
    for key in dropped:
        del element.attrib[key]
    return list(dropped.values())


def rewrite_attribute(element: Element, name: str, rewrite: Callable[[str], str]) -> None:
    for key, value in element.items():
        if local_name(key) == name:
            element.set(key, rewrite(value))
