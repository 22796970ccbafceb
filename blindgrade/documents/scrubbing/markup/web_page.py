"""HTML, edited in place: its source is the work, so no parser may write it again."""

import re

from blindgrade.documents.scrubbing.markup.addresses import (
    has_data_url,
    scrub_address,
    scrub_css,
    scrub_data_urls,
)
from blindgrade.documents.scrubbing.markup.characters import edit_text
from blindgrade.documents.scrubbing.markup.credits import is_provenance_key, without_credits
from blindgrade.documents.scrubbing.markup.svg import MATPLOTLIB_ID
from blindgrade.documents.scrubbing.names import is_path
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.patterns import run_of

_FLAGS = re.IGNORECASE | re.DOTALL | re.ASCII
_ATTRIBUTES = run_of(r"""[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?""")
# Each alternative also ends with the text, so that one that is never closed is scanned once.
_TOKEN = re.compile(
    r"<!--(?P<comment>.*?)(?P<close>--!?>|(?<=<!--)-?>|\Z)"
    rf"|<(?P<name>/?[a-z][^\s/>]*+)(?P<attributes>{_ATTRIBUTES})(?P<end>>|\Z)",
    _FLAGS,
)
_ATTRIBUTE = re.compile(
    r"""(?P<space>\s*+)(?P<key>[^\s=/]++)
    (?:(?P<equals>\s*+=\s*+)(?:(?P<quote>["'])(?P<quoted>.*?)(?P=quote)|(?P<bare>\S*+)))?""",
    _FLAGS | re.VERBOSE,
)
_RAW_TEXT = {"script", "style", "textarea", "title", "xmp"}
_HEAD = {"html", "head", "meta", "link", "base", "title", "style", "script", "noscript"}
_ADDRESSES = {"href", "xlink:href", "src", "poster", "data", "background"}
# Programs fill these with the path of a picture or link that nobody has described.
_CAPTIONS = {"alt", "title"}
_PROVENANCE_LINKS = {
    *("author", "file-list", "edit-time-data", "themedata", "colorschememapping"),
    *("datastoreitem", "ole-object-data", "original-file", "main-file"),
}
_OFFICE_PROPERTIES = re.compile(
    r"<(o:(?:Custom)?DocumentProperties|w:WordDocument|w:LatentStyles)\b.*?(?:</\1>|\Z)", _FLAGS
)
_EMPTY_CONDITION = re.compile(r"\[if [^\]]*\]>\s*(?:<xml>\s*</xml>\s*)?<!\[endif\]", _FLAGS)
_EDITOR_PREFIX = re.compile(r"(?:xmlns:)?(?:inkscape|sodipodi|sketch|serif|figma)(?::|$)")
_REST_OF_LINE = re.compile(r"[ \t]*(?:\r?\n|\r)")


def scrub_web_page(data: bytes, nesting: Nesting) -> bytes:
    return edit_text(data, lambda text: scrub_html(text, nesting))


def scrub_html(text: str, nesting: Nesting) -> str:
    return _Page(text, nesting).scrubbed()


class _Page:
    def __init__(self, text: str, nesting: Nesting) -> None:
        self._text, self._nesting = text, nesting
        self._position = 0
        self._in_body = False
        self._open_drawings = 0
        self._finds_ids = f"#{MATPLOTLIB_ID[:-1]}" in text

    def scrubbed(self) -> str:
        pieces = []
        while token := _TOKEN.search(self._text, self._position):
            before = self._text[self._position : token.start()]
            self._position = token.end()
            kept = self._tag(token) if token["name"] else self._comment(token)
            if not kept:
                before = self._without_empty_line(before, token.start())
            pieces += [before, kept]
        return "".join(pieces) + self._text[self._position :]

    def _without_empty_line(self, before: str, start: int) -> str:
        """A gap in the source would show that something stood there."""
        bare = before.rstrip(" \t")
        start -= len(before) - len(bare)
        rest = _REST_OF_LINE.match(self._text, self._position)
        if not rest or (start and self._text[start - 1] not in "\r\n\ufeff"):
            return before
        self._position = rest.end()
        return bare

    def _comment(self, token: re.Match[str]) -> str:
        comment = token["comment"]
        if comment.startswith("[if"):
            kept: str | None = self._conditional(comment)
        else:
            kept = without_credits(comment, self._nesting, among_the_work=self._in_body)
        return "" if kept is None else f"<!--{kept}{token['close']}"

    def _conditional(self, comment: str) -> str | None:
        """Office keeps its properties in these. E-mails use them for layout, which stays."""
        for block in _OFFICE_PROPERTIES.finditer(comment):
            self._nesting.removed("Office properties", block[1])
            if block[1].lower().endswith("properties"):
                for name, value in re.findall(r"<o:(\w+)[^<>]*>([^<]*[^<\s])", block[0]):
                    self._nesting.removed(name, value)
        kept = _OFFICE_PROPERTIES.sub("", comment)
        if kept != comment and _EMPTY_CONDITION.fullmatch(kept):
            return None
        return re.sub(
            r"""((?:src|href)=")([^"]*)""",
            lambda link: link[1] + scrub_address(link[2], self._nesting),
            kept,
        )

    def _tag(self, token: re.Match[str]) -> str:
        name, attributes = token["name"].lower(), token["attributes"]
        is_empty = attributes.endswith("/")
        if name in {"/body", "/html"}:
            self._in_body = False
        elif name.lstrip("/") not in _HEAD:
            self._in_body = True
        if name in {"svg", "/svg"} and not is_empty:
            self._open_drawings = max(0, self._open_drawings + (1 if name == "svg" else -1))
        if name in {"meta", "link"} and self._is_provenance(name, attributes):
            return ""
        if self._open_drawings and self._skip_drawing_metadata(name, is_empty=is_empty):
            return ""
        attributes = _ATTRIBUTE.sub(lambda found: self._attribute(name, found), attributes)
        tag = f"<{token['name']}{attributes}{token['end']}"
        if name in _RAW_TEXT and not (is_empty and self._open_drawings):
            return tag + self._raw_text(name)
        return tag

    def _is_provenance(self, name: str, attributes: str) -> bool:
        values = {found["key"].lower(): _value(found) for found in _ATTRIBUTE.finditer(attributes)}
        if name == "link":
            what, value = values.get("rel", ""), values.get("href", "")
            found = what.lower() in _PROVENANCE_LINKS
        else:
            what = values.get("name") or values.get("property") or values.get("http-equiv", "")
            value, found = values.get("content", ""), is_provenance_key(what)
        if found:
            self._nesting.removed(what.strip().capitalize(), value)
        return found

    def _skip_drawing_metadata(self, name: str, *, is_empty: bool) -> bool:
        if name not in {"metadata", "desc"} and not _EDITOR_PREFIX.match(name):
            return False
        closing = re.compile(rf"</{re.escape(name)}\s*>|(</svg|<{re.escape(name)}\b)", _FLAGS)
        end = None if is_empty else closing.search(self._text, self._position)
        inside = self._text[self._position : end.start()] if end and not end[1] else ""
        if name == "desc":
            if without_credits(inside, self._nesting, among_the_work=True) is not None:
                return False
        else:
            words = re.sub(r"<[^<>]*>", " ", inside).split()
            self._nesting.removed("Metadata of a drawing", " ".join(words)[:200])
        if end and not end[1]:
            self._position = end.end()
        return True

    def _attribute(self, tag: str, found: re.Match[str]) -> str:
        key, value = found["key"].lower(), _value(found)
        is_revision = tag in {"ins", "del"} and key == "cite" and value.startswith("mailto:")
        if is_revision or (self._open_drawings and _EDITOR_PREFIX.match(key) and ":" in key):
            self._nesting.removed("Author" if is_revision else "Editor's data", value[:200])
            return ""
        if key == "id" and value.startswith(MATPLOTLIB_ID) and not self._finds_ids:
            self._nesting.removed("Program's name in ids", "matplotlib")
            scrubbed = value.removeprefix(MATPLOTLIB_ID)
        elif key == "style":
            scrubbed = self._css(value)
        elif key in _ADDRESSES or (tag in {"img", "a"} and key in _CAPTIONS and is_path(value)):
            scrubbed = scrub_address(value, self._nesting)
        else:
            scrubbed = value if key.startswith("on") else scrub_data_urls(value, self._nesting)
        if scrubbed == value:
            return found[0]
        quote = found["quote"] or ""
        return f"{found['space']}{found['key']}{found['equals']}{quote}{scrubbed}{quote}"

    def _raw_text(self, name: str) -> str:
        end = re.compile(rf"</{name}[\s/>]", _FLAGS).search(self._text, self._position)
        start, self._position = self._position, end.start() if end else len(self._text)
        text = self._text[start : self._position]
        if name == "script" and has_data_url(text):
            self._nesting.left("Metadata of a file embedded in a script")
        return self._css(text) if name == "style" else text

    def _css(self, css: str) -> str:
        if "mso-" in css:
            self._nesting.left("Styles for Microsoft Office", "mso-")
        return scrub_css(css, self._nesting)


def _value(attribute: re.Match[str]) -> str:
    return attribute["quoted"] or attribute["bare"] or ""
