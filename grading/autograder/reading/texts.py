"""Prose, code, notebooks and web pages."""

import re
from dataclasses import replace
from functools import partial

from blindgrade.documents.previews.text import BLOCK_CHARACTERS
from grading.autograder.case import Figure, Reading, Section
from grading.autograder.reading.markup import text_of_html
from tasks.packets.viewers.source import PreviewSource

_BLOCKS_AT_EACH_END = 3
_ENCODED = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{100,}")


def read_text(source: PreviewSource) -> Reading:
    blocks, style = source.layout["blocks"], source.layout["style"]
    skipped = range(_BLOCKS_AT_EACH_END, len(blocks) - _BLOCKS_AT_EACH_END)
    texts, pictures = [], []
    for index, block in enumerate(blocks):
        if index in skipped:
            texts += ["\n[A part is left out.]\n"] if index == skipped.start else []
            continue
        content = source.read_part(block["part"]).decode()
        if style != "plain":
            plain = text_of_html(content, is_preformatted=style == "code")
            framed = (text_of_html(source.read_part(part).decode()).text for part in plain.frames)
            content = "\n".join([plain.text, *(f"[an output]\n{text}" for text in framed), ""])
            pictures += plain.pictures
        texts.append(content)
    if source.layout.get("cut"):
        texts.append("\n[The preview stops here.]")
    # A drawing in SVG has no pixels to send.
    figures = tuple(
        Figure(f"image {number}", partial(source.read_part, part))
        for number, part in enumerate(dict.fromkeys(pictures), 1)
        if not source.read_part(part).lstrip().startswith(b"<")
    )
    return Reading((Section("".join(texts).rstrip(), len(skipped) * BLOCK_CHARACTERS),), figures)


def read_web(source: PreviewSource) -> Reading:
    """As its source. Alone, a drawing is the work; in a zip, it is mostly an icon."""
    if "drawing" in source.layout and not source.within:
        return Reading(unperceived="a drawing in SVG")
    [code] = read_text(source.section(source.layout["source"], source.name)).sections
    return Reading((replace(code, text=f"[its source]\n{_ENCODED.sub('…', code.text)}"),))
