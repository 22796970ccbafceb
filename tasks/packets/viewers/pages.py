from collections.abc import Mapping
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from tasks.packets.viewers.source import PreviewSource

# The widths at which "fit" stops growing, in CSS pixels. Wider lines are hard to read.
WIDEST_PORTRAIT = 960
WIDEST_LANDSCAPE = 1280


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
        "comments": [{**comment, "place": _place(comment)} for comment in page.get("comments", ())],
    }


def _place(comment: dict[str, Any]) -> str:
    return f"left: {comment['x']:.1%}; top: {comment['y']:.1%}" if "x" in comment else ""
