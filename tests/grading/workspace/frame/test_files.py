"""Every kind of viewer on the grading page: kept places, linked scrolling and accessibility."""

import pytest
from playwright.sync_api import expect

from tests.browser import accessibility_faults
from tests.grading.workspace.frame.desks import (
    file_study,
    lines,
    open_pair,
    pane,
    pdf,
    settle,
    workbook,
)
from tests.previewing import zip_of
from tests.recordings import record

PROGRESS = "s => s.scrollTop / (s.scrollHeight - s.clientHeight)"


def show(side, extension):
    tab = side.locator(".file-tabs a", has_text=extension)
    tab.click()
    expect(tab).to_have_attribute("aria-current", "true")
    return side.locator(".file:visible")


def scroll(scroller, progress):
    scroller.dispatch_event("wheel")
    scroller.evaluate("(s, p) => s.scrollTo(0, p * (s.scrollHeight - s.clientHeight))", progress)
    settle(scroller.page)


def keep_places(page):
    a = pane(page, "A")
    pages, grid = a.locator(".pages-scroll"), a.locator(".workbook-pane")
    # Which page is at the top of the view, and how far down it.
    place = "s => (s.scrollTop - s.children[3].offsetTop) / s.children[3].offsetHeight"

    show(a, ".pdf").get_by_label("Zoom in").click()
    pages.evaluate("s => s.scrollTo(0, s.children[3].offsetTop + s.children[3].offsetHeight / 2)")
    show(a, ".xlsx").get_by_role("link", name="Leave").click()
    expect(grid).to_contain_text("Week 0")
    count = "tabs => getComputedStyle(tabs, '::after').content"
    assert a.locator(".workbook-tabs").evaluate(count) == '"2 sheets"'
    grid.evaluate("s => s.scrollTo(0, 700)")
    web_page = show(a, ".html").frame_locator("iframe").locator("html")
    web_page.get_by_text("The end").scroll_into_view_if_needed()
    player = show(a, ".wav").locator("audio")
    player.evaluate("p => p.play()")
    page.get_by_role("button", name="Show B").click()
    assert a.locator("audio").evaluate("p => p.paused")

    page.get_by_role("button", name="Show A").click()
    show(a, ".html")
    expect(web_page.get_by_text("The end")).to_be_in_viewport()
    expect(show(a, ".pdf")).to_contain_text("125%")
    assert pages.evaluate(place) == pytest.approx(0.5, abs=0.01)
    expect(a.get_by_role("link", name="Download")).to_have_attribute(
        "href", a.locator(".file-tabs [aria-current]").get_attribute("href") + "download/"
    )

    page.reload()
    expect(pages).not_to_have_js_property("scrollTop", 0)
    unopened = a.locator(".file-tabs [aria-description='Not opened yet']").all_inner_texts()
    assert sorted(name.split(".")[1] for name in unopened) == ["txt", "zip"]
    assert pages.evaluate(place) == pytest.approx(0.5, abs=0.01)
    expect(show(a, ".xlsx")).to_contain_text("Week 0")
    expect(grid).to_have_js_property("scrollTop", 700)


def scroll_together(page):
    a, b = pane(page, "A"), pane(page, "B")
    page.get_by_role("button", name="Side by side").click()
    grid, text = a.locator(".workbook-pane"), show(b, ".txt").locator(".text-scroll")
    scroll(grid, 0.9)
    assert text.evaluate(PROGRESS) == 0

    page.get_by_role("button", name="Scroll together").click()
    scroll(grid, 0.25)
    assert text.evaluate(PROGRESS) == pytest.approx(0.25, abs=0.01)
    # The text is far longer, so an echo from the grid would round this step away.
    text.dispatch_event("wheel")
    text.evaluate("s => s.scrollTo(0, 5001)")
    settle(page)
    expect(text).to_have_js_property("scrollTop", 5001)
    assert grid.evaluate(PROGRESS) == pytest.approx(text.evaluate(PROGRESS), abs=0.01)

    pages = show(a, ".pdf").locator(".pages-scroll")
    settle(page)
    expect(text).to_have_js_property("scrollTop", 5001)
    scroll(pages, 1)
    assert text.evaluate(PROGRESS) == pytest.approx(1, abs=0.01)


def survive_a_lost_connection(page):
    b = pane(page, "B")
    page.route("**/pane/", lambda route: route.abort())
    b.locator(".file-tabs a", has_text=".zip").click()
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    expect(b.locator(".text-scroll")).to_be_visible()
    page.unroute("**/pane/")
    expect(show(b, ".zip")).to_contain_text("Choose one to open it")


def test_files_keep_their_place_scroll_together_and_pass_axe(browse, tmp_path):
    files = {
        "a.pdf": pdf(6),
        "a.xlsx": workbook(),
        "a.txt": lines(400),
        "a.html": '<p style="height: 3000px">The start<p>The end',
        "a.wav": record(tmp_path / "a.wav", "-f lavfi -i sine=440:d=30:r=8000"),
        "a.zip": zip_of({"a.py": "print(1)"}),
    }
    page = open_pair(browse, file_study(tmp_path, files))
    keep_places(page)
    scroll_together(page)
    survive_a_lost_connection(page)

    for kinds in [(".pdf", ".xlsx"), (".txt", ".wav"), (".html", ".zip")]:
        for label, kind in zip("AB", kinds, strict=True):
            show(pane(page, label), kind)
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert accessibility_faults(page) == [], (kinds, scheme)
