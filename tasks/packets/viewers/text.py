import re
from collections.abc import Mapping

from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString

from tasks.packets.viewers.source import PreviewSource

_PART = re.compile(r'<(img|iframe) data-part="(\d+)"')
_LINE = re.compile(r".*\n|.+")


def render_text(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    """Show one block, chosen by `?block=`, and load the next when the reader comes to it."""
    blocks = source.layout["blocks"]
    numbers = {str(number): number for number in range(1, len(blocks) + 1)}
    number = numbers.get(query.get("block", ""), 1)
    text = source.read_part(blocks[number - 1]["part"]).decode()
    if source.layout["style"] != "plain":
        text = _PART.sub(
            lambda tag: f'<{tag[1]} src="{escape(source.part_url(int(tag[2])))}"', text
        )
    context = {
        **source.layout,
        "source": source,
        "text": text,
        # Each in an element of its own, for a note to be pinned to.
        "lines": _LINE.findall(text) if source.layout["style"] == "plain" else (),
        "number": number,
        "count": len(blocks),
        "start_url": source.link(),
        "next_url": source.link(block=number + 1),
    }
    return render_to_string("previews/text.html", context)
