import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from blindgrade.documents.passages.passage import Passage, unread, within

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|\\'(?P<byte>[0-9a-fA-F]{2})"
    rb"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_ASIDES = {
    **dict.fromkeys(["header", "headerl", "headerr", "headerf"], "header"),
    **dict.fromkeys(["footer", "footerl", "footerr", "footerf"], "footer"),
    "footnote": "footnote",
    "annotation": "comment",
    "fldinst": "field code",
    "shptxt": "text box",
    "sv": "setting of a shape",
    "info": "properties",
}
_NOT_READ = {"pict": "a picture", "objdata": "an embedded object"}
_TABLES = {"fonttbl", "colortbl", "stylesheet", "listtable", "listoverridetable", "shprslt", "sn"}
_WRAPPERS = {"shpinst", "shppict"}
_BREAKS = {"par", "cell", "sect", "page"}
_CHARACTERS = {
    "line": "\n",
    "tab": "\t",
    "emdash": "—",
    "endash": "–",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
}
_SYMBOLS = {b"~": " ", b"_": "-", b"\\": "\\", b"{": "{", b"}": "}", b"\n": "\n", b"\r": "\n"}
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 177: 1255}
_CODE_PAGES |= {178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}


@dataclass
class _Group:
    aside: str = ""
    is_skipped: bool = False
    is_optional: bool = False
    font: int = 0
    fallback_length: int = 1


def read_rich_text(path: Path) -> Iterator[Passage]:
    return _Reader().read(path.read_bytes())


class _Reader:
    def __init__(self) -> None:
        self._groups = [_Group()]
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._bytes = bytearray()
        self._code_page = 1252
        self._code_page_by_font: dict[int, int] = {}
        self._to_skip = 0
        self._paragraph = 1

    def read(self, data: bytes) -> Iterator[Passage]:
        position = 0
        while token := _TOKEN.search(data, position):
            position, group = token.end(), self._groups[-1]
            if token["text"] or token["byte"]:
                raw = token["text"] or bytes.fromhex(token["byte"].decode())
                if not group.is_skipped:
                    self._bytes += raw[self._to_skip :]
                self._to_skip = max(self._to_skip - len(raw), 0)
                continue
            self._decode()
            if token["brace"] == b"{":
                self._groups.append(replace(group, is_optional=False))
            elif token["brace"] and len(self._groups) > 1:
                self._groups.pop()
            elif token["symbol"] == b"*":
                group.is_optional = True
            elif token["symbol"]:
                self._add(_SYMBOLS.get(token["symbol"], ""))
            elif token["word"] == b"bin":
                position += max(int(token["number"] or 0), 0)
            elif token["word"]:
                yield from self._obey(token["word"].decode(), int(token["number"] or 0))
        self._decode()
        yield from self._end_paragraph()

    def _obey(self, word: str, number: int) -> Iterator[Passage]:
        group = self._groups[-1]
        is_optional, group.is_optional = group.is_optional, False
        if word in _NOT_READ:
            group.is_skipped = True
            yield unread(f"paragraph {self._paragraph}", _NOT_READ[word])
        elif word == "picprop":  # holds the picture's alt text
            group.is_skipped = False
        elif word in _ASIDES:
            group.aside = _ASIDES[word]
            self._add("\n")
        elif word in _TABLES or (is_optional and word not in _WRAPPERS):
            group.is_skipped = True
        elif word in _BREAKS and not (group.aside or group.is_skipped):
            yield from self._end_paragraph()
        elif word in _BREAKS or word in _CHARACTERS:
            self._add(_CHARACTERS.get(word, "\n"))
        elif word == "u":
            self._add(chr(number % 0x10000))
            self._to_skip = group.fallback_length
        elif word == "uc":
            group.fallback_length = max(number, 0)
        elif word == "f":
            group.font = number
        elif word == "ansicpg":
            self._code_page = number
        elif word == "fcharset" and number in _CODE_PAGES:
            self._code_page_by_font[group.font] = _CODE_PAGES[number]

    def _add(self, text: str) -> None:
        if not self._groups[-1].is_skipped:
            self._texts[self._groups[-1].aside].append(text)

    def _decode(self) -> None:
        self._to_skip = 0
        if not self._bytes:
            return
        code_page = self._code_page_by_font.get(self._groups[-1].font, self._code_page)
        try:
            encoding = codecs.lookup(f"cp{code_page}").name
        except LookupError:
            encoding = "cp1252"
        self._add(self._bytes.decode(encoding, errors="replace"))
        self._bytes.clear()

    def _end_paragraph(self) -> Iterator[Passage]:
        texts = {aside: "".join(pieces).strip() for aside, pieces in self._texts.items()}
        self._texts.clear()
        for aside, text in texts.items():
            near = "" if aside in ("header", "footer") else f"paragraph {self._paragraph}"
            # A character beyond the first 65,536 comes as two halves.
            whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            yield Passage(within(near, aside), whole)
        self._paragraph += bool(texts.get(""))
