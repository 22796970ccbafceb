import mimetypes
import threading
from pathlib import Path
from urllib.parse import parse_qsl
from wsgiref.simple_server import make_server

import pytest
from bs4 import BeautifulSoup
from django.contrib.staticfiles import finders
from playwright.sync_api import expect

from tasks.packets.viewers import PreviewSource, render_preview
from tests.browser import chromium
from tests.previewing import made, source_of

BLOCKS = [b"<one>\n", b"\ntwo\n" * 200, b"three\n"]
TEXT = PreviewSource(
    "A-1.txt",
    "text",
    {"style": "plain", "columns": 0, "blocks": [{"part": n} for n in range(3)]},
    "/text/",
    BLOCKS.__getitem__,
)
STYLES = ["css/tokens.css", "css/previews.css", "css/code.css"]
SCRIPTS = ["django_htmx/htmx-2.min.js"]


def html(source, **query):
    return BeautifulSoup(render_preview(source, query), "html.parser")


@pytest.mark.parametrize("block", ["", "0", "4", "-1", "x"])
def test_a_block_that_does_not_exist_shows_the_first(block):
    assert html(TEXT, block=block).pre.text == "\n<one>\n"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser):
    """Opens a page of narrow viewers."""
    document = ['<!doctype html><meta charset="utf-8">']
    document += [f'<link rel="stylesheet" href="/static/{name}">' for name in STYLES]
    document += [f'<script defer src="/static/{name}"></script>' for name in SCRIPTS]

    def site(request, start_response):
        path, query = request["PATH_INFO"], dict(parse_qsl(request["QUERY_STRING"]))
        start_response("200 OK", [("Content-Type", mimetypes.guess_type(path)[0] or "text/html")])
        if path.startswith("/static/"):
            return [Path(finders.find(path.removeprefix("/static/"))).read_bytes()]
        return [(render_preview(TEXT, query) if query else "".join(document)).encode()]

    def show(*sources):
        box = "display: flex; flex-direction: column; width: 450px; height: 300px"
        document.extend(f'<div style="{box}">{render_preview(s, {})}</div>' for s in sources)
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        return page

    with make_server("127.0.0.1", 0, site) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        page = browser.new_page()
        yield show
        page.close()
        server.shutdown()


def test_a_long_text_loads_to_its_end_as_the_reader_scrolls(show):
    page = show(TEXT)
    expect(page.locator("pre")).to_have_count(2)
    page.locator(".text-scroll").press("End")
    expect(page.locator("pre")).to_have_count(3)
    assert page.locator("pre").all_text_contents() == [block.decode() for block in BLOCKS]
    expect(page.locator("a")).to_have_count(0)


def test_copied_code_has_its_blank_lines_and_no_line_numbers(show, tmp_path):
    code = "def f():\n\n    return '" + "long " * 40 + "'\nf()"
    page = show(source_of(made(tmp_path, ".py", code)))
    page.locator("pre").select_text()
    assert page.evaluate("getSelection().toString()") == code
    number = page.locator("[data-line]").last.evaluate(
        "e => getComputedStyle(e, ':before').content"
    )
    assert number == '"4"'
