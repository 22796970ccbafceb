"""Markdown, plain text and code, in blocks that a browser loads one at a time."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from pygments.lexer import Lexer

from blindgrade.documents.previews.gathering import Gathering
from blindgrade.documents.previews.highlighting import coloured_runs, lexer_for_extension, span
from blindgrade.documents.previews.markdown import markdown_blocks
from blindgrade.documents.previews.pictures import Pictures
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.previews.web.resources import Neighbours, Resources, no_neighbours
from blindgrade.documents.text_encoding import decode_text

BLOCK_CHARACTERS = 100_000
BLOCK_LINES = 2000
MOST_BLOCKS = 500
MOST_BYTES = 32 << 20
# Longer Markdown takes minutes to typeset, so it is shown as it was typed.
MOST_TYPESET_CHARACTERS = 5_000_000
# Also for HTML, so that a browser never takes a part for a page of ours.
MEDIA_TYPE = "text/plain; charset=utf-8"
LAID_OUT = re.compile(r"   |\|.*\||[-=_]{8}|[\u2500-\u257f]")
# Markdown would take it for a rule and a heading.
FRONT_MATTER = re.compile(r"\A---\n([\w-]+:.*\n(?:.+\n){0,200}?)---$", re.MULTILINE)
MOST_COLUMNS = 160
PROSE = {".txt", ".md", ".srt", ".vtt", ".fountain"}


def preview_text(path: Path, folder: Path) -> Preview:
    """Prose as it was typed. Anything else is code, with line numbers and colours."""
    text, is_whole = _read(path)
    if path.suffix in PROSE:
        layout: dict[str, Any] = {"style": "plain", "columns": _columns(text)}
        return store_blocks(_split(text), Gathering(folder), layout, is_whole=is_whole)
    layout = {"style": "code", "digits": len(str(text.count("\n") + 1))}
    blocks = _numbered_blocks(text, lexer_for_extension(path.suffix))
    return store_blocks(blocks, Gathering(folder), layout, is_whole=is_whole)


def preview_markdown(path: Path, folder: Path, neighbours: Neighbours = no_neighbours) -> Preview:
    text, is_whole = _read(path)
    if not is_whole or len(text) > MOST_TYPESET_CHARACTERS:
        return preview_as_text(path, folder, "This file is too long to be typeset.")
    parts = Gathering(folder)
    pictures = Pictures(parts, Resources(neighbours))
    text = FRONT_MATTER.sub(r"````yaml\n\1````", text)
    blocks = markdown_blocks(text, characters=BLOCK_CHARACTERS, find_picture=pictures.part_at)
    return store_blocks(blocks, parts, {"style": "html"})


def preview_as_text(path: Path, folder: Path, why: str) -> Preview:
    """The last resort for a file that its own previewer cannot show."""
    preview = preview_text(path, folder)
    preview.layout["note"] = f"{why} It is shown as it was written."
    return preview


def store_blocks(
    blocks: Iterable[str], parts: Gathering, layout: dict[str, Any], *, is_whole: bool = True
) -> Preview:
    remaining = iter(blocks)
    layout["blocks"] = [
        {"part": parts.add(block.encode(errors="replace"), ".txt", MEDIA_TYPE)}
        for block in islice(remaining, MOST_BLOCKS)
    ]
    if not is_whole or next(remaining, None) is not None:
        layout["cut"] = True
    return parts.finish("text", layout)


def _read(path: Path) -> tuple[str, bool]:
    with path.open("rb") as file:
        text, is_whole = decode_text(file.read(MOST_BYTES)), not file.read(1)
    text = re.sub(r"\r\n?", "\n", text).replace("\0", "\ufffd")
    if not is_whole:
        # Half a line, or half a number, would pass for the author's.
        text = text[: text.rfind("\n", -BLOCK_CHARACTERS) + 1 or -1]
    return text, is_whole


def _columns(text: str) -> int:
    """The width of the widest line that wrapping would spoil: a table's, a drawing's or code's."""
    lines = (line[0].rstrip().expandtabs(4) for line in re.finditer(r".{3,}", text))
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


def _numbered_blocks(text: str, lexer: Lexer | None) -> Iterator[str]:
    block: list[str] = []
    size = 0
    for html, characters in _numbered_lines(text, lexer):
        if size >= BLOCK_CHARACTERS or len(block) == BLOCK_LINES:
            yield "".join(block)
            block, size = [], 0
        block.append(html)
        size += characters
    yield "".join(block)


def _numbered_lines(text: str, lexer: Lexer | None) -> Iterator[tuple[str, int]]:
    """Each line's HTML and length. A line longer than a block goes on with no number."""
    line: list[str] = []
    label, number, size = "1", 1, 0
    for colour, run in coloured_runs(text, lexer):
        for piece in re.finditer(rf".{{1,{BLOCK_CHARACTERS}}}\n?|\n", run):
            line.append(span(colour, piece[0]))
            size += len(piece[0])
            if (ends := piece[0].endswith("\n")) or size >= BLOCK_CHARACTERS:
                yield f'<span data-line="{label}">{"".join(line)}</span>', size
                number += ends
                line, label, size = [], str(number) if ends else "", 0
    if line:
        yield f'<span data-line="{label}">{"".join(line)}</span>', size
