"""A cleaned web page in a frame that may do nothing, or a cleaned drawing as a picture."""

from collections.abc import Mapping
from functools import partial

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from tasks.packets.viewers.pages import render_image
from tasks.packets.viewers.source import PreviewSource
from tasks.packets.viewers.source_view import with_source_view

_LEFT_OUT = {
    "scripts": "scripts",
    "outside": "content from the internet",
    "missing": "files that it needs but that are not with it",
    "embedded": "embedded media",
}


def render_web(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    label = "Drawing" if "drawing" in source.layout else "Page"
    return with_source_view(source, query, label, partial(_render, source, query))


def _render(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    layout = source.layout
    lost = [words for key, words in _LEFT_OUT.items() if key in layout["left_out"]]
    context = {
        "source": source,
        "lost": " and ".join(filter(None, [", ".join(lost[:-1]), *lost[-1:]])),
    }
    if "drawing" in layout:
        context["drawing"] = render_image(source.section(layout["drawing"], source.name), query)
    else:
        context["page_url"] = source.part_url(layout["page"])
    return render_to_string("previews/web.html", context)
