"""Documents, slides and pictures."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from grading.autograder.case import Figure, Reading, Section
from tasks.packets.viewers.pages import NOT_SHOWN
from tasks.packets.viewers.source import PreviewSource


def read_pages(source: PreviewSource) -> Reading:
    layout, unit = source.layout, source.layout["unit"]
    texts = json.loads(source.read_part(layout["text"]))
    lines = [
        f"[This file also holds {NOT_SHOWN[what]}, which cannot be shown here.]"
        for what in layout.get("not_shown", ())
    ]
    for number, (page, runs) in enumerate(zip(layout["pages"], texts, strict=True), 1):
        hidden = ", hidden in the slide show" if page.get("hidden") else ""
        lines += [f"[{unit} {number} of {len(texts)}{hidden}]", *_rows(runs), *_remarks(page)]
    return Reading((Section("\n".join(lines)),), _figures(source, unit), needs_sight=not any(texts))


def read_image(source: PreviewSource) -> Reading:
    return Reading((Section("[A picture.]"),), _figures(source, "picture"), needs_sight=True)


def _figures(source: PreviewSource, unit: str) -> tuple[Figure, ...]:
    return tuple(
        Figure(f"{unit} {number}", partial(source.read_part, page["part"]), "pale" in page)
        for number, page in enumerate(source.layout["pages"], 1)
    )


def _rows(runs: Sequence[Sequence[Any]]) -> list[str]:
    """Runs that stand side by side, as a table's cells do, share a line."""
    rows: list[str] = []
    middle = right = float("-inf")
    for text, left, top, width, height, _ in runs:
        if top <= middle <= top + height and left >= right:
            is_bullet = len(rows[-1]) == 1 and not rows[-1].isalnum()
            rows[-1] = f"- {text}" if is_bullet else f"{rows[-1]} | {text}"
        else:
            rows.append(text)
        middle, right = top + height / 2, left + width
    return rows


def _remarks(page: dict[str, Any]) -> Iterator[str]:
    if "notes" in page:
        yield f"[speaker notes] {page['notes']}"
    for comment in page.get("comments", ()):
        yield f"[comment] {comment['text']}"
