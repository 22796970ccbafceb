from collections.abc import Mapping

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from tasks.packets.viewers.source import PreviewSource


def render_text(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    """Show one block, chosen by `?block=`, and load the next when the reader comes to it."""
    blocks = source.layout["blocks"]
    numbers = {str(number): number for number in range(1, len(blocks) + 1)}
    number = numbers.get(query.get("block", ""), 1)
    context = {
        "name": source.name,
        "url": source.url,
        "is_html": source.layout["style"] == "html",
        "text": source.read_part(blocks[number - 1]["part"]).decode(),
        "columns": source.layout.get("columns", 0),
        "number": number,
        "count": len(blocks),
    }
    return render_to_string("previews/text.html", context)
