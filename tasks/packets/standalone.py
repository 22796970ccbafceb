"""A preview as pages that open from a folder, with no server: the same viewers, ready-made."""

import html
import re
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl, quote

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from blindgrade.documents import Preview
from tasks.packets.viewers import PreviewSource, render_preview

FIRST_PAGE = "index.html"
MOST_PAGES = 200
SCRIPTS = ("js/pages.js", "js/grid.js")

_URL = "/standalone-preview-address/"
_ADDRESS = re.compile(rf'(?<=="){_URL}(?:parts/(\d+)/|\?([^"#]*))?')


def write_pages(preview: Preview, *, name: str, folder: Path) -> None:
    """Write the first page, and one for each address that it leads to, beside the parts."""
    source = PreviewSource(
        name, preview.kind, preview.layout, _URL, lambda at: preview.parts[at].path.read_bytes()
    )
    pages = {"": FIRST_PAGE}

    def local(address: re.Match[str]) -> str:
        if address[1]:
            return quote(preview.parts[int(address[1])].path.name)
        query = html.unescape(address[2] or "")
        if query not in pages:
            pages[query] = f"view-{len(pages) + 1}.html"
            waiting.append(query)
        return pages[query]

    waiting = [""]
    for query in waiting:
        viewer = _ADDRESS.sub(local, render_preview(source, dict(parse_qsl(query))))
        page = render_to_string("previews/standalone.html", {"name": name, "viewer": viewer})
        (folder / pages[query]).write_text(page, encoding="utf-8")
    (folder / "viewer.css").write_text(_styles("css/blindgrade.css"), encoding="utf-8")
    (folder / "viewer.js").write_text("\n".join(map(_static, SCRIPTS)), encoding="utf-8")


def _styles(name: str) -> str:
    return re.sub(r'@import "(.+)";', lambda line: _static(f"css/{line[1]}"), _static(name))


@cache
def _static(name: str) -> str:
    return Path(str(finders.find(name))).read_text(encoding="utf-8")
