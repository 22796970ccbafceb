from urllib.parse import parse_qsl, urlparse

import pytest
from bs4 import BeautifulSoup
from django.contrib.staticfiles import finders
from django.http import Http404
from openpyxl.comments import Comment
from openpyxl.styles import Font
from playwright.sync_api import expect

from tasks.packets.viewers.source import PreviewSource
from tasks.packets.viewers.workbook import render_workbook
from tests.browser import chromium
from tests.workbooks import preview_of, workbook_of

PAGE = """<!doctype html><meta charset="utf-8">
<link rel="stylesheet" href="/static/css/blindgrade.css">
<script defer src="/static/django_htmx/htmx-2.min.js"></script>
<script defer src="/static/js/grid.js"></script>
<div class="viewer" style="width:450px;height:400px">{}</div>"""


def source_of(book, folder):
    preview = preview_of(book, folder)
    return PreviewSource(
        "A-1.xlsx",
        "workbook",
        preview.layout,
        "/file/",
        lambda i: preview.parts[i].path.read_bytes(),
    )


def shown(source, **query):
    return BeautifulSoup(render_workbook(source, query), "html.parser")


def texts(page):
    return [cell.text for cell in page.select("td") if cell.text]


@pytest.mark.parametrize(
    "query", [{"sheet": "0"}, {"sheet": "2"}, {"sheet": "x"}, {"block": "9"}, {"hidden": ""}]
)
def test_a_sheet_or_block_that_does_not_exist_is_not_found(tmp_path, query):
    with pytest.raises(Http404):
        render_workbook(source_of(workbook_of(A1=1), tmp_path), query)


def test_text_notes_and_font_names_cannot_become_markup(tmp_path):
    book = workbook_of(A1="<script>x</script>")
    book.active.title = "<i>"
    book.active["A1"].font = Font(name="a';background:url(x)\">")
    book.active["A1"].comment = Comment('"><img>', "Someone")
    page = shown(source_of(book, tmp_path))
    cell = page.select_one("td")
    assert page.select("script, img, i") == []
    assert (cell.text, cell["data-note"]) == ("<script>x</script>", '"><img>')
    assert cell["style"] == "font-family:'abackgroundurlx',Arial,sans-serif"


def test_hidden_rows_and_columns_are_counted_and_shown_on_request(tmp_path):
    book = workbook_of(A1="a", B1="secret", A2="filtered", A3="merged")
    book.active.merge_cells("A3:C3")
    book.active.column_dimensions["B"].hidden = book.active.row_dimensions[2].hidden = True
    source = source_of(book, tmp_path)
    closed, revealed = shown(source), shown(source, hidden="1")
    assert "1 row and 1 column" in closed.select_one(".workbook-notice").text
    assert texts(closed) == ["a", "merged"]
    assert texts(revealed) == ["a", "secret", "filtered", "merged"]
    assert [page.select_one(".merged")["colspan"] for page in (closed, revealed)] == ["2", "3"]


def test_long_text_spills_only_as_far_as_the_next_value(tmp_path):
    page = shown(source_of(workbook_of(A1="word " * 30, D1=1), tmp_path))
    assert page.select_one("td > div")["style"] == "margin:0 -136px 0 -0px"


def test_a_formula_without_a_value_is_shown_and_not_blamed(tmp_path):
    page = shown(source_of(workbook_of(A1="=_xlfn.LET(_xlpm.x,1,_xlpm.x)"), tmp_path))
    assert texts(page) == ["=LET(x,1,x)"]
    assert "does not mean the formula is wrong" in page.select_one(".workbook-notice").text


def test_a_grader_selects_cells_scrolls_to_the_end_and_changes_sheet(tmp_path):
    book = workbook_of(A1="Heading", B2=0.256, **{f"A{n}": f"line {n}" for n in range(2, 3001)})
    book.active["B2"].number_format = "0%"
    book.active.freeze_panes = "B2"
    book.create_sheet("Second")["A1"] = "elsewhere"
    source = source_of(book, tmp_path)

    def serve(route):
        url = urlparse(route.request.url)
        if url.path.startswith("/static/"):
            return route.fulfill(path=finders.find(url.path.removeprefix("/static/")))
        html = render_workbook(source, dict(parse_qsl(url.query)))
        return route.fulfill(
            body=html if url.query else PAGE.format(html), content_type="text/html"
        )

    with chromium() as browser:
        page = browser.new_page()
        page.route("**/*", serve)
        page.goto("http://127.0.0.1/file/")
        page.locator("td", has_text="Heading").click()
        page.keyboard.press("ArrowDown")
        page.keyboard.press("ArrowRight")
        expect(page.locator(".workbook-address")).to_have_text("B2")
        expect(page.locator(".workbook-entry")).to_have_text("0.256")

        expect(page.get_by_text("line 3000")).to_have_count(0)
        page.locator(".workbook-pane").evaluate("pane => pane.scrollTo(500, 1e6)")
        expect(page.get_by_text("line 3000")).to_be_in_viewport()
        expect(page.get_by_text("Heading")).to_be_in_viewport()
        page.get_by_role("button", name="Zoom out").click()
        page.locator("td", has_text="line 3000").click()
        expect(page.locator(".workbook-address")).to_have_text("A3000")

        page.get_by_role("link", name="Second").click()
        expect(page.get_by_text("elsewhere")).to_be_visible()
        expect(page.get_by_role("link", name="Second")).to_be_focused()
