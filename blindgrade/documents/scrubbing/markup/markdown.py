"""Markdown is streamed. Only its front matter, and one embedded file at a time, are held."""

import codecs
import re
import tempfile
from collections.abc import Iterator
from typing import IO

from blindgrade.documents.scrubbing.markup.addresses import scrub_data_urls_in_pieces
from blindgrade.documents.scrubbing.markup.characters import wide_encoding
from blindgrade.documents.scrubbing.markup.credits import is_provenance_key
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.plain_text import scrub_text
from blindgrade.documents.text_encoding import decode_text
from blindgrade.patterns import run_of

STEP_BYTES = 1 << 20

_MARK = re.compile("\ufeff|\xef\xbb\xbf|")
_END = r"(?:\r\n?|\n)"
_KEY = r"""["']?(?P<key>[^\s"'#:*>|\[-][^\r\n"':]{0,80})["']?[ \t]*:(?=\s)"""
_BLANK_LINES = run_of(rf"[ \t]*{_END}")
_FURTHER_LINES = run_of(rf"{run_of(_END)}(?:[ \t\]}}]|-(?=\s))[^\r\n]*+{_END}")
_BLOCK = re.compile(
    rf"(?P<open>{_BLANK_LINES}---[ \t]*{_END})(?P<body>.*?)"
    rf"(?P<close>(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:{_END}|\Z))(?P<gap>{_BLANK_LINES})",
    re.DOTALL,
)
# A key with the lines of its value, or else a comment or a blank line.
_ENTRY = re.compile(
    rf"{_KEY}(?P<value>[^\r\n]*+{_END}{_FURTHER_LINES})"
    rf"|[ \t]*+(?:#[^\r\n]*+)?{_END}",
    re.ASCII,
)
_DETAIL = re.compile(r"(?:(?P<key>[\w-]+):(?:\s+|$))?(?P<value>.*)")


def scrub_markdown(source: IO[bytes], target: IO[bytes], nesting: Nesting) -> None:
    # Latin-1 carries the bytes of any narrow encoding through unchanged.
    encoding = wide_encoding(source.read(16)) or "latin-1"
    source.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)("surrogatepass")

    def pieces() -> Iterator[str]:
        yield _scrub_start(decoder.decode(source.read(STEP_BYTES)), encoding, nesting)
        while piece := source.read(STEP_BYTES):
            yield decoder.decode(piece)

    with tempfile.SpooledTemporaryFile(STEP_BYTES) as draft:
        for text in scrub_data_urls_in_pieces(pieces(), nesting):
            draft.write(text.encode(encoding, "surrogatepass"))
        draft.write(decoder.getstate()[0])
        if not draft.tell():
            draft.write(b"\n")  # an empty file would be refused
        draft.seek(0)
        scrub_text(draft, target, nesting)


def _scrub_start(text: str, encoding: str, nesting: Nesting) -> str:
    mark = found[0] if (found := _MARK.match(text)) else ""
    position = len(mark)
    while (block := _BLOCK.match(text, position)) and (entries := _entries(block["body"])):
        kept = []
        for entry in entries:
            if entry["key"] and is_provenance_key(entry["key"]):
                value = entry["value"]
                if encoding == "latin-1":
                    value = decode_text(value.encode(encoding))
                _note(entry["key"], value, nesting)
            else:
                kept.append(entry[0])
        if "".join(kept).strip():
            return mark + block["open"] + "".join(kept) + text[block.start("close") :]
        position = block.end()
    return mark + text[position:]


def _entries(body: str) -> list[re.Match[str]]:
    """None if this is prose between two rules."""
    entries, position = [], 0
    while entry := _ENTRY.match(body, position):
        entries.append(entry)
        position = entry.end()
    is_yaml = position == len(body) and any(entry["key"] for entry in entries)
    return entries if is_yaml and entries[0][0].strip() else []


def _note(key: str, value: str, nesting: Nesting) -> None:
    """Each name by itself, so that the scan can look for it in the work."""
    what = re.sub(r"[_\s-]+", " ", key).strip().capitalize()
    items = value.strip().strip("[]").split(",") if value.lstrip()[:1] == "[" else value.split("\n")
    details = [_DETAIL.match(item.strip().lstrip("->|{ ")) for item in items]
    details = [detail for detail in details if detail and detail["value"]]
    for detail in filter(None, details):
        label = what if detail["key"] in {None, "name"} else "Front matter"
        nesting.removed(label, detail["value"].strip("\"'} "))
    if not details:
        nesting.removed(what)
