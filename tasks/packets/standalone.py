"""A preview as pages that open from a folder, with no server: the same viewers, ready-made."""

import html
import re
import secrets
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl, quote

from django.contrib.staticfiles import finders
from django.http import Http404
from django.template.loader import render_to_string

from blindgrade.documents import Preview
from tasks.packets.viewers import PreviewSource, render_preview

FIRST_PAGE = "index.html"
MOST_CHARACTERS = 100_000_000
SCRIPTS = ("js/pages.js", "js/pages-find.js", "js/grid.js", "js/media.js", "js/viewers.js")

# A file's own words cannot pass for an address, since they cannot know this one.
_URL = f"/{secrets.token_hex()}/"
_ASKS_A_SERVER = re.compile(rf' (?:hx-get|data-url)="{_URL}[^"]*"')
_ADDRESS = re.compile(rf'{_URL}(?:parts/(\d+)/|\?([^"#]*))?')


def write_pages(preview: Preview, *, name: str, folder: Path) -> None:
    """Write the first page, and one for each link that it leads to, beside the parts."""
    source = PreviewSource(
        name, preview.kind, preview.layout, _URL, lambda at: preview.parts[at].path.read_bytes()
    )
    pages, waiting = {"": FIRST_PAGE}, [""]

    def local(address: re.Match[str]) -> str:
        if address[1]:
            return quote(preview.parts[int(address[1])].path.name)
        query = html.unescape(address[2] or "")
        if query not in pages:
            pages[query] = f"view-{len(pages) + 1}.html"
            waiting.append(query)
        return pages[query]

    written = 0
    for query in waiting:
        viewer = _render(source, query) if written < MOST_CHARACTERS else ""
        viewer = _ADDRESS.sub(local, _ASKS_A_SERVER.sub("", viewer))
        page = render_to_string("previews/standalone.html", {"name": name, "viewer": viewer})
        written += (folder / pages[query]).write_text(page, encoding="utf-8")
    (folder / "viewer.css").write_text(_styles("css/blindgrade.css"), encoding="utf-8")
    (folder / "viewer.js").write_text("\n".join(map(_static, SCRIPTS)), encoding="utf-8")


def _render(source: PreviewSource, query: str) -> str:
    """Nothing loads on scrolling here, so a sheet starts with a whole page of rows."""
    asked = dict(parse_qsl(query))
    try:
        return render_preview(source, {"page": "1", **asked})
    except Http404:
        return render_preview(source, asked)


def _styles(name: str) -> str:
    return re.sub(r'@import "(.+)";', lambda line: _static(f"css/{line[1]}"), _static(name))


@cache
def _static(name: str) -> str:
    return Path(str(finders.find(name))).read_text(encoding="utf-8")
