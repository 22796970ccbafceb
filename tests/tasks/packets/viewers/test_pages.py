import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from blindgrade.documents import preview_file, scrub_file
from tasks.packets.standalone import write_pages
from tasks.packets.viewers import PreviewSource, render_preview
from tests.browser import chromium


def pages(*extras, unit="page", text=b"[]"):
    listed = [{"part": n, "width": 1600, "height": 2000, **x} for n, x in enumerate(extras)]
    layout = {"unit": unit, "pages": listed, "text": len(listed)}
    source = PreviewSource("A-1.pdf", "pages", layout, "/pages/", lambda index: text)
    return BeautifulSoup(render_preview(source, {}), "html.parser")


def test_pages_have_their_sizes_and_all_but_the_first_load_lazily():
    page = pages({}, {})
    assert [(i["src"], i["width"], i["height"], i.get("loading")) for i in page("img")] == [
        ("/pages/parts/0/", "1600", "2000", None),
        ("/pages/parts/1/", "1600", "2000", "lazy"),
    ]
    assert page.select("[id]") == []


def test_notes_and_comments_are_text_and_their_pins_do_not_overlap():
    comments = [
        {"author": name, "text": "<i>No</i>", "x": 0, "y": 0.5} for name in ("Author 1", "")
    ]
    page = pages({"hidden": True, "notes": "<b>Pause", "comments": comments}, unit="slide")
    remarks = [remark.text for remark in page.select(".pages-remark")]
    assert remarks == ["<b>Pause", "Author 1: <i>No</i>", "<i>No</i>"]
    assert [pin["style"] for pin in page.select(".pages-pin")] == ["top: 50.0%", "top: 53.0%"]
    assert page.select_one(".pages-hidden").text == "Slide 1 is hidden in the slide show"


def test_a_pages_words_are_text_and_a_scan_offers_no_search():
    assert pages({}, text=b'[[["<b>Net", 1, 2, 30, 10, 0]]]').select_one("text").text == "<b>Net"
    assert pages({}, text=b"[[]]").select(".pages-find") == []


def test_the_grader_is_told_what_the_pages_leave_out():
    layout = {"unit": "page", "pages": [], "not_shown": ["attachments", "recordings"]}
    shown = render_preview(PreviewSource("A-1.pdf", "pages", layout, "/", bytes), {})
    assert "This file also holds attached files and sound or video, which" in shown


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Five pages, with a phrase broken over two lines on the fourth and a comment on the last."""
    folder = tmp_path_factory.mktemp("report")
    canvas = Canvas(str(folder / "report.pdf"), pagesize=(400, 400))
    for number in range(1, 6):
        canvas.drawString(50, 350, f"Chapter {number}")
        if number == 4:
            canvas.drawString(50, 200, "The café’s quar-")
            canvas.drawString(50, 186, "terly figures")
        if number == 5:
            canvas.textAnnotation("Check the quarterly total", Rect=(50, 300, 70, 320))
        canvas.showPage()
    canvas.save()
    preview = preview_file(scrub_file(folder / "report.pdf", folder, stem="file"), folder)
    write_pages(preview, name="A-1.pdf", folder=folder)
    with chromium() as browser:
        yield browser, (folder / "index.html").as_uri()


@pytest.fixture
def page(report):
    browser, address = report
    page = browser.new_page(viewport={"width": 500, "height": 400})
    page.goto(address)
    yield page
    page.close()


def test_the_page_number_follows_the_scroll_and_zoom_keeps_the_place(page):
    page.locator(".pages-scroll").press("End")
    expect(page.locator("[data-page-number]")).to_have_value("5")
    fitted = page.locator("img").first.bounding_box()["width"]
    page.get_by_label("Zoom in").click()
    page.keyboard.press("+")
    assert page.locator("img").first.bounding_box()["width"] == fitted * 1.5
    expect(page.locator("[data-page-number]")).to_have_value("5")
    page.get_by_text("150%").click()
    assert page.locator("img").first.bounding_box()["width"] == fitted


@pytest.mark.parametrize(("typed", "shown"), [("3", 3), ("40", 5), ("x", 1)])
def test_typing_a_page_number_goes_there(page, typed, shown):
    box = page.locator("[data-page-number]")
    box.click()
    page.keyboard.type(f"{typed}\n")
    expect(page.get_by_text(f"Chapter {shown}")).to_be_in_viewport()
    expect(box).to_have_value(str(shown))


def test_dragging_over_the_picture_selects_its_words(page):
    paper = page.locator("img").first.bounding_box()
    scale = paper["width"] / 400
    page.mouse.move(paper["x"] + 51 * scale, paper["y"] + 46 * scale)
    page.mouse.down()
    page.mouse.move(paper["x"] + 102 * scale, paper["y"] + 46 * scale, steps=3)
    page.mouse.up()
    assert page.evaluate("getSelection().toString()") == "Chapter 1"


def test_find_reaches_over_line_ends_and_into_comments(page):
    box, status, marks = (
        page.get_by_placeholder("Find"),
        page.locator("[data-found]"),
        page.locator(".pages-match.current"),
    )
    box.fill("CAFE'S quarterly")
    expect(status).to_have_text("1 of 1")
    expect(marks).to_have_count(2)
    expect(marks.first).to_be_in_viewport()
    box.fill("quarterly")
    box.press("Enter")
    expect(status).to_have_text("2 of 2")
    expect(page.locator(".pages-remarks .pages-match")).to_be_in_viewport()
    box.fill("annual")
    expect(status).to_have_text("Not found")
    expect(marks).to_have_count(0)


def test_comments_stand_beside_their_page_where_there_is_room(page):
    def is_beside():
        paper, remarks = (page.locator(s).last.bounding_box() for s in ("img", ".pages-remarks"))
        return remarks["x"] >= paper["x"] + paper["width"]

    assert not is_beside()
    page.set_viewport_size({"width": 1100, "height": 400})
    assert is_beside()
