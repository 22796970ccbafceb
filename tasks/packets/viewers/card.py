"""What is known of a file that has no viewer of its own."""

from collections.abc import Mapping
from functools import partial

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from tasks.packets.viewers.source import PreviewSource
from tasks.packets.viewers.source_view import with_source_view


def render_card(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    if "source" in source.layout:
        return with_source_view(source, query, "Overview", partial(_render, source))
    return _render(source)


def render_unavailable(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    """For a kind of preview that this version does not know."""
    return render_to_string("previews/card.html", {"source": source})


def _render(source: PreviewSource) -> SafeString:
    pictures = [
        picture | {"url": source.part_url(picture["part"])}
        for picture in source.layout.get("pictures", [])
    ]
    context = {**source.layout, "source": source, "pictures": pictures}
    return render_to_string("previews/card.html", context)
