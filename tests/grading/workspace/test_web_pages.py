"""Web pages, drawings and notebooks in a real browser, beside a listener that they try to reach."""

import io
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests import cast
from tests.browser import chromium
from tests.previewing import as_base64, made, png, zip_of

CSS = r"""
@import "{0}import"; @\69mport url({0}escaped-import);
@font-face {{ font-family: f; src: url({0}font) }}
.a {{ font-family: f; background: u\72l( "{0}background" ); cursor: url({0}cursor), auto }}
.b {{ background: image-set("{0}image-set" 1x) }}
.c {{ --at: "{0}variable"; background: -webkit-image-set(var(--at) 1x) }}
.d::before {{ content: "\3c/style>\3cimg src={0}break-out>" }}
"""
SHAPES = """
<image href="{0}image" width="9" height="9"/><use href="{0}use#a"/>
<image width="9" height="9"><set attributeName="href" to="{0}set"/></image>
<filter id="f"><feImage href="{0}filter"/></filter><rect filter="url(#f)" width="9" height="9"/>
<rect mask="url({0}mask)" fill="url({0}fill#a)" width="9" height="9"/>
<a href="{0}shape-link"><text y="20" class="a">Link</text></a>
<script>fetch("{0}shape-script")</script>
"""
PAGE = """<!doctype html><html style="background: url({0}root)"><base href="{0}base/">
<link rel=stylesheet href="{0}sheet"><link rel=prefetch href="{0}prefetch">
<link rel=preload as=image href="{0}preload"><link rel=icon href="{0}icon"><style>{css}</style>
<body background="{0}body" onload="fetch('{0}onload')"><script src="{0}script"></script>
<p class=a>a<p class=b>b<p class=c>c<p class=d>d<p style="background: url({0}style)">e
<img src="{0}img"><img srcset="{0}srcset 1x"><picture><source srcset="{0}source"><img></picture>
<video poster="{0}poster" src="{0}video"></video><input type=image src="{0}input">
<iframe src="{0}iframe"></iframe><object data="{0}object"></object><embed src="{0}embed">
<noscript><p title="</noscript><img src={0}noscript>"></noscript>
<math><mtext><table><mglyph><style><img src={0}mutation></style></table></math>
<svg>{shapes}</svg><a href="{0}link" ping="{0}ping" target=_top>Away</a>
<form action="{0}form"><button formaction="{0}button">Send</button></form>
"""
GREEN = (0, 128, 0)


@contextmanager
def listener():
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.path.removeprefix("/"))
            self.send_error(404)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", heard
        server.shutdown()


def prying_files(url):
    css, shapes = CSS.format(url), SHAPES.format(url)
    page = PAGE.format(url, css=css, shapes=shapes)
    outputs = [
        {"output_type": "display_data", "data": {"text/html": html}}
        for html in (page, page.replace("<table>", ""))
    ]
    cells = [{"cell_type": "markdown", "source": page}, {"cell_type": "code", "outputs": outputs}]
    return {
        "1.html": page + f'<meta http-equiv=refresh content="0; url={url}refresh">',
        "2.ipynb": json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}),
        "3.svg": f'<svg xmlns="http://www.w3.org/2000/svg"><style>{css}</style>{shapes}</svg>',
    }


def colour_of(locator):
    picture = Image.open(io.BytesIO(locator.screenshot())).convert("RGB")
    return picture.getpixel((picture.width // 2, picture.height // 2))


def test_cleaned_parts_are_safe_from_a_disk_even_without_their_policy(tmp_path):
    with listener() as (url, heard), listener() as (control, proof), chromium() as browser:
        page = browser.new_page()
        (tmp_path / "raw.html").write_text(prying_files(control)["1.html"].rpartition("<meta")[0])
        page.goto((tmp_path / "raw.html").as_uri())
        assert {"import", "background", "image-set", "img", "image"} <= set(proof)

        for name, content in prying_files(url).items():
            for part in made(tmp_path, name[1:], content).parts:
                text = part.path.read_text()
                if part.path.suffix in (".html", ".svg"):
                    part.path.write_text(re.sub(r"<meta http-equiv[^>]*>", "", text, count=1))
                    page.goto(part.path.as_uri())
                    page.get_by_text("Link").dispatch_event("click")
                    page.wait_for_load_state()
                    assert page.url.startswith(part.path.as_uri())
        assert heard == []


@pytest.fixture
def grading(tmp_path, live_server):
    """Opens a pair whose two sides have the same files."""

    @contextmanager
    def open_pair(files, **options):
        work = {"model": [{"task_id": "a", "deliverable_files": files}]}
        client = cast.grader(
            cast.running_study(tmp_path, [cast.task("a", deliverable_files=files)], work)
        )
        address = live_server.url + cast.next_pair(client)
        cookies = [
            {"name": k, "value": v.value, "url": live_server.url} for k, v in client.cookies.items()
        ]
        with chromium() as browser:
            page = browser.new_page(**options)
            page.context.add_cookies(cookies)
            page.goto(address)
            yield page, page.get_by_role("region", name="A", exact=True)

    return open_pair


def test_nothing_on_the_grading_page_calls_out_or_leads_away(grading):
    with listener() as (url, heard), grading(prying_files(url)) as (page, side):
        frame = side.frame_locator("iframe")
        frame.get_by_text("Away").click()
        frame.get_by_text("Send").click()
        expect(frame.get_by_text("Away")).to_be_visible()
        expect(side.locator(".preview-note")).to_contain_text("leaves out scripts")
        side.get_by_text("A-2.ipynb").click()
        expect(side.get_by_text("A-2.ipynb")).to_have_attribute("aria-current", "true")
        side.frame_locator("iframe:visible").get_by_text("Away").click()
        side.get_by_text("A-3.svg").click()
        expect(side.get_by_text("A-3.svg")).to_have_attribute("aria-current", "true")
        expect(side.locator("img")).to_have_js_property("complete", True)
        assert (heard, len(page.context.pages)) == ([], 1)


@pytest.mark.parametrize("java_script_enabled", [True, False])
def test_a_zip_is_browsed_and_its_pages_look_as_they_were_meant_to(grading, java_script_enabled):
    picture = f'<image width="9" height="9" href="data:image/png;base64,{as_base64(png(GREEN))}"/>'
    members = {
        "site/a.css": '@import "b.css";',
        "site/b.css": "p { height: 9em; background: url(c.png) }",
        "site/c.png": png(GREEN),
        "site/index.html": "<link rel=stylesheet href=a.css><p>",
        "site/logo.svg": f'<svg viewBox="0 0 9 2">{picture}</svg>',
    }
    with grading({"a.zip": zip_of(members)}, java_script_enabled=java_script_enabled) as (_, side):
        side.get_by_text("index.html").click()
        assert colour_of(side.frame_locator("iframe").locator("p")) == GREEN
        side.get_by_text("Source").click()
        expect(side.locator("pre")).to_have_text(members["site/index.html"])
        side.get_by_text("Next").click()
        expect(side.locator("img")).to_have_js_property("complete", True)
        assert colour_of(side.locator("img")) == GREEN
        side.get_by_text("All files").click()
        expect(side.locator("a.zip-row")).to_have_count(5)
        expect(side.locator(".preview-bar")).to_have_count(0)
