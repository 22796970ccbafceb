from collections.abc import Mapping
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from tasks.packets.viewers.source import PreviewSource

# The widths at which "fit" stops growing, in CSS pixels. Wider lines are hard to read.
WIDEST_PORTRAIT = 960
WIDEST_LANDSCAPE = 1280
# As a fraction of a page in a narrow viewer.
PIN_HEIGHT = 0.03


def render_pages(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    return _render(source, unit=source.layout["unit"])


def render_image(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    return _render(source, unit="picture")


def _render(source: PreviewSource, *, unit: str) -> SafeString:
    pages = [_page(source, page, unit) for page in source.layout["pages"]]
    context = {"name": source.name, "unit": unit, "pages": pages}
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
