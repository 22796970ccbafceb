"""Two views of a file that is written as text: what it shows, and the text itself."""

from collections.abc import Callable, Mapping

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from tasks.packets.viewers.source import PreviewSource
from tasks.packets.viewers.text import render_text


def with_source_view(
    source: PreviewSource, query: Mapping[str, str], label: str, render: Callable[[], SafeString]
) -> SafeString:
    shows_source = query.get("view") == "source"
    text = source.section(source.layout["source"], source.name, view="source")
    context = {
        "name": source.name,
        "views": [
            {"label": label, "url": source.link(view="shown"), "is_current": not shows_source},
            {"label": "Source", "url": text.link(), "is_current": shows_source},
        ],
        "viewer": render_text(text, query) if shows_source else render(),
    }
    return render_to_string("previews/views.html", context)
