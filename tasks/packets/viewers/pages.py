import json
from collections.abc import Mapping
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from tasks.packets.viewers.source import PreviewSource

# The widths at which "fit" stops growing, in CSS pixels. Wider lines are hard to read.
WIDEST_PORTRAIT = 960
WIDEST_LANDSCAPE = 1280
# As a fraction of a page in a narrow viewer.
PIN_HEIGHT = 0.03
# As fractions of a line's height.
FONT_SIZE = 0.87
BASELINE = 0.8
NOT_SHOWN = {
    "attachments": "attached files",
    "inserted": "text inserted from another file",
    "recordings": "sound or video",
}


def render_pages(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    return _render(source, unit=source.layout["unit"])


def render_image(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    return _render(source, unit="picture")


def _render(source: PreviewSource, *, unit: str) -> SafeString:
    pages = [_page(source, page, unit) for page in source.layout["pages"]]
    texts = json.loads(source.read_part(source.layout["text"])) if "text" in source.layout else []
    for page, lines in zip(pages, texts, strict=False):
        page["words"] = mark_safe("".join(_line(*line) for line in lines))
    has_remarks = any("notes" in page or "comments" in page for page in pages)
    context = {
        "name": source.name,
        "unit": unit,
        "pages": pages,
        "not_shown": [NOT_SHOWN[what] for what in source.layout.get("not_shown", ())],
        "can_download": bool(source.download_url),
        "has_remarks": has_remarks,
        "has_words": has_remarks or any(texts),
    }
    return render_to_string("previews/pages.html", context)


def _page(source: PreviewSource, page: dict[str, Any], unit: str) -> dict[str, Any]:
    widest = WIDEST_LANDSCAPE if page["width"] > page["height"] else WIDEST_PORTRAIT
    return {
        **page,
        "url": source.part_url(page["part"]),
        # A small picture is not blown up.
        "widest": min(widest, page["width"]) if unit == "picture" else widest,
        "pins": _pins(page.get("comments", [])),
    }


def _line(text: str, left: int, top: int, width: int, height: int, turns: int) -> str:
    """SVG stretches a line to a given length, so no script has to measure it."""
    length, thickness = (height, width) if turns % 2 else (width, height)
    x, y = left + (width - length) / 2, top + (height - thickness) / 2 + thickness * BASELINE
    turn = f"rotate({turns * 90:d} {left + width / 2:g} {top + height / 2:g})"
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" font-size="{thickness * FONT_SIZE:.0f}"'
        f' textLength="{length:d}" lengthAdjust="spacingAndGlyphs"'
        + (f' transform="{turn}"' if turns else "")
        + f">{escape(text)}</text>"
    )


def _pins(comments: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Numbers in the margin, level with their comments but never on top of each other."""
    pins: list[dict[str, Any]] = []
    free = 0.0
    for number, comment in enumerate(comments, start=1):
        if "y" in comment and free <= 1:
            top = max(comment["y"], free)
            pins.append({"number": number, "top": f"{top:.1%}", "text": comment["text"]})
            free = top + PIN_HEIGHT
    return pins
