"""A workbook's viewer on a loopback port, with no study around it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type
from pathlib import Path
from urllib.parse import parse_qsl, urlparse

from django.contrib.staticfiles import finders

from blindgrade.documents.previews.result import Preview
from tasks.packets.viewers import PreviewSource, render_preview

PAGE = """<!doctype html><meta charset="utf-8">
<link rel="stylesheet" href="/static/css/blindgrade.css">
<script defer src="/static/django_htmx/htmx-2.min.js"></script>
<script defer src="/static/js/grid.js"></script>
<div class="viewer" style="height:100vh">{}</div>"""


@contextmanager
def serving(preview: Preview) -> Iterator[str]:
    """Yields the address of the file's page."""

    def read_part(index: int) -> bytes:
        return preview.parts[index].path.read_bytes()

    source = PreviewSource("A-1.xlsx", "workbook", preview.layout, "/file/", read_part)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url, media_type = urlparse(self.path), "text/html; charset=utf-8"
            if url.path.startswith("/static/"):
                body = Path(str(finders.find(url.path.removeprefix("/static/")))).read_bytes()
                media_type = guess_type(url.path)[0] or ""
            elif url.path.startswith("/file/parts/"):
                body, media_type = read_part(int(url.path.split("/")[3])), "image/webp"
            else:
                html = render_preview(source, dict(parse_qsl(url.query)))
                body = (html if "HX-Request" in self.headers else PAGE.format(html)).encode()
            self.send_response(200)
            self.send_header("Content-Type", media_type)
            # The browser may have gone on to another page.
            with suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/file/"
        finally:
            server.shutdown()
