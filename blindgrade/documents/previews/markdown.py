"""Markdown as safe HTML that keeps every word.

Much of what comes here is plain text that was never meant as Markdown. So, unlike CommonMark,
this keeps line breaks, indents, list numbers, link definitions and stars that multiply.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from blindgrade.documents.previews.highlighting import highlight, lexer_named
from blindgrade.documents.previews.picture_tags import picture_tag

FindPicture = Callable[[str], int | None]
"""Gives the part that holds the picture at an address, if there is one."""

WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
MULTIPLYING_STAR = re.compile(r"(?<=[A-Za-z0-9)%])\*(?=[A-Za-z0-9($])")
INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
# A long line that stops mid-sentence, before a lower-case word that is no list marker like "ii."
WRAPPED_LINE = re.compile(r"(?<=.{60})(?<=[\w,`*])\n(?=[a-z]{2,}[ ,]|[a-z]{4,}\.|a [a-z])")


def markdown_to_html(text: str) -> str:
    """Typeset `text`. Its HTML is escaped, and showing the result fetches nothing."""
    return _render(_parser.parse(text))


def markdown_blocks(text: str, *, characters: int, find_picture: FindPicture) -> Iterator[str]:
    """The same with pictures, cut between paragraphs once a piece holds about `characters`."""
    block: list[Token] = []
    size = depth = 0
    for token in _parser.parse(text, {"find_picture": find_picture}):
        if size >= characters and depth == 0:
            yield _render(block)
            block, size = [], 0
        block.append(token)
        size += len(token.content)
        depth += token.nesting
    yield _render(block)


def highlight_fence(code: str, language: str, attributes: str) -> str:
    return highlight(code, lexer_named(language) if language else None)


def absent_picture(address: str, description: str) -> str:
    address = _readable(address)
    words = " ".join(filter(None, (description, address and f"({address})")))
    return f"[Picture not shown: {words}]" if words else "[Picture not shown]"


def _render(tokens: list[Token]) -> str:
    html: str = _parser.renderer.render(tokens, _parser.options, {})
    return html


def _join_wrapped_lines(state: StateCore) -> None:
    """Text wrapped by its editor would look ragged in a narrower pane, and be marked down."""
    for inline in state.tokens:
        if inline.type == "inline":
            inline.content = WRAPPED_LINE.sub(" ", inline.content)


def _keep_indents(state: StateCore) -> None:
    lines = state.src.split("\n")
    for opening, inline in pairwise(state.tokens):
        if opening.type == "paragraph_open" and opening.map:
            first = INDENT.match(lines[opening.map[0]]) if opening.level == 0 else None
            content = (first[0] if first else "") + inline.content
            inline.content = INDENT.sub(lambda m: "\u2002" * len(m[0].expandtabs(4)), content)


def _keep_list_numbers(state: StateCore) -> None:
    for item in state.tokens:
        if item.type == "list_item_open" and item.info:
            item.attrSet("value", int(item.info))
            if item.markup != "." or item.info.startswith("0"):
                item.attrSet("style", f"list-style-type: '{item.info}{item.markup} '")


def _keep_extra_cells(state: StateCore) -> None:
    """A row's cells beyond the header's would be dropped. They join its last cell."""
    lines = state.src.split("\n")
    row: list[Token] = []
    for token in state.tokens:
        if token.type == "tr_open":
            row = []
        elif token.type == "inline":
            row.append(token)
        elif token.type == "tr_close" and row and row[-1].map:
            line = lines[row[-1].map[0]].strip().lstrip("> ")
            cells = [cell.strip() for cell in escapedSplit(line.removeprefix("|"))]
            if cells[len(row) - 1 : len(row)] == [row[-1].content]:
                row[-1].content = " | ".join([row[-1].content, *filter(None, cells[len(row) :])])


def _keep_multiplying_star(state: StateInline, silent: bool) -> bool:
    if not MULTIPLYING_STAR.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += "*"
    state.pos += 1
    return True


def _disarm_links(state: StateCore) -> None:
    """A picture that is not at hand becomes its description. Only links to the web stay links."""
    for inline in state.tokens:
        if inline.children:
            inline.children = list(_disarmed(inline.children, state.env.get("find_picture")))


def _disarmed(tokens: list[Token], find_picture: FindPicture | None) -> Iterator[Token]:
    closings: list[Token | None] = []
    for token in tokens:
        if token.type == "image":
            part = find_picture(str(token.attrs["src"])) if find_picture else None
            if part is None:
                yield _text(absent_picture(str(token.attrs["src"]), token.content))
            else:
                yield Token("html_inline", "", 0, content=picture_tag(part, token.content))
        elif token.type == "link_open" and WEB_ADDRESS.match(str(token.attrs["href"])):
            token.attrs |= {"target": "_blank", "rel": "noopener noreferrer nofollow"}
            closings.append(None)
            yield token
        elif token.type == "link_open":
            address = _readable(str(token.attrs["href"]))
            is_shown = token.markup == "autolink" or address.startswith("#") or not address
            closings.append(_text("" if is_shown else f" ({address})"))
        elif token.type == "link_close":
            yield closings.pop() or token
        else:
            yield token


def _readable(address: str) -> str:
    return "" if address.lower().startswith("data:") else _parser.normalizeLinkText(address)


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Every link is parsed, so that `_disarm_links` decides what becomes of it."""
        return True


_parser = _Parser("js-default", {"html": False, "breaks": True, "highlight": highlight_fence})
_parser.disable(["code", "reference"])
_parser.core.ruler.before("inline", "wrapped_lines", _join_wrapped_lines)
_parser.core.ruler.before("inline", "indents", _keep_indents)
_parser.core.ruler.before("inline", "list_numbers", _keep_list_numbers)
_parser.core.ruler.before("inline", "extra_cells", _keep_extra_cells)
_parser.core.ruler.push("links", _disarm_links)
_parser.inline.ruler.before("emphasis", "multiplying_star", _keep_multiplying_star)
