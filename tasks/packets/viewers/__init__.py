"""A stored preview as HTML. A viewer knows nothing of a file but its `PreviewSource`."""

from collections.abc import Callable, Mapping

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from tasks.packets.viewers.pages import render_image, render_pages
from tasks.packets.viewers.source import PreviewSource
from tasks.packets.viewers.text import render_text
from tasks.packets.viewers.workbook import render_workbook

__all__ = ["PreviewSource", "render_preview"]

VIEWERS: dict[str, Callable[[PreviewSource, Mapping[str, str]], SafeString]] = {
    "pages": render_pages,
    "image": render_image,
    "text": render_text,
    "workbook": render_workbook,
}


def render_preview(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    """One element that fills a flex column and does its own scrolling."""
    if viewer := VIEWERS.get(source.kind):
        return viewer(source, query)
    return render_to_string("previews/unavailable.html")
