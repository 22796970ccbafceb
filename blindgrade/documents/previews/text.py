"""Markdown, plain text and code, in blocks that a browser loads one at a time."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from blindgrade.documents.previews.markdown import markdown_blocks
from blindgrade.documents.previews.result import Part, Preview
from blindgrade.documents.text_encoding import decode_text

BLOCK_CHARACTERS = 100_000
# Longer Markdown takes minutes to typeset, so it is shown as it was typed.
MOST_TYPESET_CHARACTERS = 5_000_000
# Also for HTML, so that a browser never takes a part for a page of ours.
MEDIA_TYPE = "text/plain; charset=utf-8"
LAID_OUT = re.compile(r"   |\|.*\||[-=_]{8}|[\u2500-\u257f]")
MOST_COLUMNS = 160


def preview_text(path: Path, folder: Path) -> Preview:
    text = _read(path)
    return _write(_split(text), folder, ".txt", style="plain", columns=_columns(text))


def preview_markdown(path: Path, folder: Path) -> Preview:
    text = _read(path)
    if len(text) > MOST_TYPESET_CHARACTERS:
        return preview_text(path, folder)
    blocks = markdown_blocks(text, characters=BLOCK_CHARACTERS)
    return _write(blocks, folder, ".html", style="html")


def _read(path: Path) -> str:
    return re.sub(r"\r\n?", "\n", decode_text(path.read_bytes())).replace("\0", "\ufffd")


def _columns(text: str) -> int:
    """The width of the widest line that wrapping would spoil: a table's, a drawing's or code's."""
    lines = (line.rstrip().expandtabs(4) for line in text.split("\n"))
    widths = (len(line) for line in lines if len(line) <= MOST_COLUMNS and LAID_OUT.search(line))
    return max(widths, default=0)


def _split(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > BLOCK_CHARACTERS:
        limit = start + BLOCK_CHARACTERS
        end = text.rfind("\n", start, limit) + 1 or text.rfind(" ", start, limit) + 1 or limit
        yield text[start:end]
        start = end
    yield text[start:]


def _write(blocks: Iterable[str], folder: Path, extension: str, **layout: object) -> Preview:
    parts = []
    for number, block in enumerate(blocks, start=1):
        path = folder / f"text-{number}{extension}"
        path.write_bytes(block.encode())
        parts.append(Part(path, MEDIA_TYPE))
    layout["blocks"] = [{"part": index} for index in range(len(parts))]
    return Preview("text", layout, tuple(parts))
