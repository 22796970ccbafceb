"""The cleaned HTML of a preview as plain text, which keeps its headings, lists and tables."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser

_BLOCKS = {"p", "div", "br", "hr", "tr", "pre", "li", "dt", "dd", "blockquote", "ul", "ol", "table"}
_HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}
_UNSEEN = ("style", "script", "title")


@dataclass(frozen=True)
class Plain:
    text: str
    pictures: list[int]
    """The parts that it shows as pictures, in order."""
    frames: list[int]
    """The parts that are HTML of their own, as a notebook's styled tables are."""


def text_of_html(html: str, *, is_preformatted: bool = False) -> Plain:
    parser = _Parser(is_preformatted)
    parser.feed(html)
    parser.close()
    return Plain("".join(parser.pieces).strip("\n"), parser.pictures, parser.frames)


class _Parser(HTMLParser):
    def __init__(self, is_preformatted: bool) -> None:
        super().__init__()
        self.pieces = ["\n"]
        self.pictures: list[int] = []
        self.frames: list[int] = []
        self._preformatted = int(is_preformatted)
        self._lists: list[int | None] = []  # the next number of each, or None for bullets
        self._link = ""
        self._is_unseen = self._row_has_cells = self._follows_marker = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag in _BLOCKS or tag in _HEADINGS:
            self._end_line()
        if tag in _HEADINGS:
            self._mark(f"{_HEADINGS[tag]} ")
        elif tag in ("ul", "ol"):
            start = given.get("start", "1")
            first = int(start) if re.fullmatch(r"[0-9]{1,9}", start) else 1
            self._lists.append(first if tag == "ol" else None)
        elif tag == "li" and self._lists:
            number, indent = self._lists[-1], "  " * (len(self._lists) - 1)
            self._mark(f"{indent}- " if number is None else f"{indent}{number}. ")
            self._lists[-1] = None if number is None else number + 1
        elif tag == "tr":
            self._row_has_cells = False
        elif tag in ("td", "th"):
            self._trim()
            self._mark(" | " if self._row_has_cells else "| ")
            self._row_has_cells = True
        elif tag == "a":
            self._link = given.get("href", "")
        elif tag == "img":
            self._write(f"[image: {given['alt']}]" if given.get("alt") else "[image]")
        if tag in ("img", "iframe") and given.get("data-part", "").isdecimal():
            (self.pictures if tag == "img" else self.frames).append(int(given["data-part"]))
        self._preformatted += tag == "pre"
        self._is_unseen |= tag in _UNSEEN

    def handle_endtag(self, tag: str) -> None:
        if tag in ("li", "tr"):
            self._follows_marker = False
        if tag in _BLOCKS or tag in _HEADINGS:
            self._end_line()
        if tag in ("ul", "ol") and self._lists:
            self._lists.pop()
        elif tag == "a" and self._link.startswith("http") and self._link != self.pieces[-1]:
            self._write(f" <{self._link}>")
        elif tag == "pre" and self._preformatted:
            self._preformatted -= 1
        elif tag in _UNSEEN:
            self._is_unseen = False

    def handle_data(self, data: str) -> None:
        if not self._preformatted:
            data = re.sub(r"\s+", " ", data)
            data = data.lstrip() if self.pieces[-1][-1].isspace() else data
        if data and not self._is_unseen:
            self._write(data)

    def _write(self, text: str) -> None:
        self.pieces.append(text)
        self._follows_marker = False

    def _mark(self, marker: str) -> None:
        self.pieces.append(marker)
        self._follows_marker = True

    def _trim(self) -> None:
        """Drop the space that the source had between two tags."""
        if self.pieces[-1] == " " and not self._preformatted:
            self.pieces.pop()

    def _end_line(self) -> None:
        self._trim()
        if not (self._follows_marker or self.pieces[-1].endswith("\n")):
            self.pieces.append("\n")
