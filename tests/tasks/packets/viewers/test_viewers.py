import io
import mimetypes
import threading
from pathlib import Path
from urllib.parse import parse_qsl
from wsgiref.simple_server import make_server

import pytest
from bs4 import BeautifulSoup
from django.contrib.staticfiles import finders
from PIL import Image
from playwright.sync_api import expect

from tasks.packets.viewers import PreviewSource, render_preview
from tests.browser import chromium

BLOCKS = [b"<one>\n", b"\ntwo\n" * 200, b"three\n"]
TEXT = PreviewSource(
    "A-1.txt",
    "text",
    {"style": "plain", "columns": 0, "blocks": [{"part": n} for n in range(3)]},
    "/text/",
    BLOCKS.__getitem__,
)
STYLES = ["css/tokens.css", "css/previews.css"]
SCRIPTS = ["js/previews.js", "django_htmx/htmx-2.min.js"]


def pages(*extras, unit="page"):
    listed = [{"part": n, "width": 1600, "height": 2000, **x} for n, x in enumerate(extras)]
    return PreviewSource("A-1.pdf", "pages", {"unit": unit, "pages": listed}, "/pages/", bytes)


def html(source, **query):
    return BeautifulSoup(render_preview(source, query), "html.parser")


def test_pages_have_their_sizes_and_all_but_the_first_load_lazily():
    page = html(pages({}, {}))
    assert [(i["src"], i["width"], i["height"], i.get("loading")) for i in page("img")] == [
        ("/pages/parts/0/", "1600", "2000", None),
        ("/pages/parts/1/", "1600", "2000", "lazy"),
    ]
    assert page.select("[id]") == []


def test_notes_and_comments_are_text_and_their_pins_do_not_overlap():
    comments = [
        {"author": name, "text": "<i>No</i>", "x": 0, "y": 0.5} for name in ("Author 1", "")
    ]
    page = html(pages({"hidden": True, "notes": "<b>Pause", "comments": comments}, unit="slide"))
    remarks = [remark.text for remark in page.select(".pages-remark")]
    assert remarks == ["<b>Pause", "Author 1: <i>No</i>", "<i>No</i>"]
    assert [pin["style"] for pin in page.select(".pages-pin")] == ["top: 50.0%", "top: 53.0%"]
    assert page.select_one(".pages-hidden").text == "Slide 1 is hidden in the slide show"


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
    picture = io.BytesIO()
    Image.new("RGB", (1600, 2000)).save(picture, "PNG")
    document = ['<!doctype html><meta charset="utf-8">']
    document += [f'<link rel="stylesheet" href="/static/{name}">' for name in STYLES]
    document += [f'<script defer src="/static/{name}"></script>' for name in SCRIPTS]

    def site(request, start_response):
        path, query = request["PATH_INFO"], dict(parse_qsl(request["QUERY_STRING"]))
        start_response("200 OK", [("Content-Type", mimetypes.guess_type(path)[0] or "text/html")])
        if path.startswith("/static/"):
            return [Path(finders.find(path.removeprefix("/static/"))).read_bytes()]
        if "/parts/" in path:
            return [picture.getvalue()]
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


def test_each_viewer_scrolls_counts_and_zooms_by_itself(show):
    page = show(pages({}, {}, {}), pages({}, {}, {}))
    page.locator(".pages-scroll").first.press("End")
    expect(page.locator("[data-page-number]")).to_have_text(["3", "1"])

    def widths():
        return [page.locator("img").nth(n).bounding_box()["width"] for n in (0, 3)]

    fitted = widths()[0]
    page.get_by_label("Zoom in").first.click()
    page.keyboard.press("+")
    assert widths() == [fitted * 1.5, fitted]
    expect(page.locator("[data-page-number]")).to_have_text(["3", "1"])
    page.get_by_text("150%").click()
    assert widths() == [fitted, fitted]


def test_a_long_text_loads_to_its_end_as_the_reader_scrolls(show):
    page = show(TEXT)
    expect(page.locator("pre")).to_have_count(2)
    page.locator(".text-scroll").press("End")
    expect(page.locator("pre")).to_have_count(3)
    assert page.locator("pre").all_text_contents() == [block.decode() for block in BLOCKS]
    expect(page.locator("a")).to_have_count(0)
