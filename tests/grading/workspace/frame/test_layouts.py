"""The stage, the panel and the shortcuts, in a real browser."""

from playwright.sync_api import expect

from tests.browser import accessibility_faults
from tests.grading.workspace.frame.desks import (
    EVERY_OPTION,
    on_stage,
    open_pair,
    overflow,
    pane,
    settle,
    sizes,
    text_study,
)

REFERENCES = {f"Rota {number:02}.txt": "Nights: 4" for number in range(1, 39)}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def resize(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    settle(page)


def test_a_grader_arranges_a_pair_by_mouse_and_by_keys(browse, tmp_path):
    page = open_pair(browse, text_study(tmp_path, references=REFERENCES, **EVERY_OPTION))
    request, references = page.locator(".request"), pane(page, "reference")
    to_references = page.get_by_role("link", name="Open its 38 reference files")

    for width, height in [(1280, 620), (1920, 1080), (768, 1024), (1024, 768), (1280, 720)]:
        resize(page, width, height)
        assert (on_stage(page), len(sizes(page)), overflow(page)) == (["A", "B"], 1, [0, 0])
        for part in (request, to_references, page.get_by_role("button", name="Submit")):
            expect(part).to_be_in_viewport()

    # With no room for three, a reference pushes neither side off alone.
    to_references.click()
    assert on_stage(page) == ["reference"]
    references.get_by_label("Choose one of the 38 files").select_option(label="Rota 37.txt")
    shown_tab = references.locator(".file-tabs [aria-current]")
    expect(shown_tab).to_have_text("Rota 37.txt")
    expect(shown_tab).to_be_in_viewport(ratio=0.99)
    assert references.locator(".file-tabs a:not([tabindex='-1'])").count() == 1
    press(page, "Put beside B")
    page.get_by_role("tab", name="Rubric").click()
    press(page, "Open or close the panel")
    assert accessibility_faults(page) == []

    page.reload()
    expect(shown_tab).to_have_text("Rota 37.txt")
    assert (on_stage(page), len(sizes(page))) == (["reference", "B"], 1)
    expect(page.get_by_role("tabpanel")).to_have_count(0)
    press(page, "Open or close the panel")
    expect(page.get_by_role("tabpanel", name="Rubric")).to_be_visible()
    press(page, "Full width for B")
    assert on_stage(page) == ["B"]
    press(page, "Full width for B")
    assert on_stage(page) == ["reference", "B"]

    for key, labels in [("s", "AB"), ("1", "A"), ("f", ["reference", "A"]), ("Control+2", None)]:
        before = on_stage(page)
        page.keyboard.press(key)
        assert on_stage(page) == list(labels or before)
    page.keyboard.press("]")
    expect(shown_tab).to_have_text("Rota 38.txt")
    page.keyboard.press("r")
    expect(page.locator(".request-scroll")).to_be_focused()

    # Neither typing nor the rubric's own keys are taken for shortcuts.
    page.keyboard.press("c")
    page.keyboard.type("2 slips?")
    expect(page.get_by_label("Your critique")).to_have_value("2 slips?")
    for key in ("Escape", "u", "2"):
        page.keyboard.press(key)
    expect(page.locator(".marks input:checked")).to_have_value("not-met")
    assert on_stage(page) == ["reference", "A"]

    page.keyboard.press("?")
    sheet = page.get_by_role("dialog", name="Help and shortcuts")
    expect(sheet).to_contain_text("Pin a note")
    assert accessibility_faults(page) == []
    sheet.get_by_label("Use these shortcuts").uncheck()
    page.keyboard.press("Escape")
    page.reload()
    page.keyboard.press("s")
    assert on_stage(page) == ["reference", "A"]

    # 200% and 400% zoom: the page may scroll down, but never sideways.
    press(page, "Side by side")
    for width, height in [(640, 360), (320, 180)]:
        resize(page, width, height)
        assert (on_stage(page), len(sizes(page)), overflow(page)[0]) == (["A", "B"], 1, 0)
    resize(page, 1920, 1080)
    press(page, "Reference files")
    assert on_stage(page) == ["reference", "A", "B"]


def test_of_eight_the_grader_chooses_which_are_on_the_stage(browse, tmp_path):
    page = open_pair(browse, text_study(tmp_path, sides=8))
    assert (on_stage(page), len(sizes(page)), overflow(page)) == (list("ABCDEFGH"), 1, [0, 0])
    for label, labels in [("G", "G"), ("C", "CG"), ("H", "CGH"), ("G", "CH")]:
        press(page, f"Show {label}")
        assert on_stage(page) == list(labels)
    page.keyboard.press("Shift+Digit1")
    assert on_stage(page) == list("ACH")
    assert page.evaluate("async () => (await desk.show('E', 0)).dataset.label") == "E"
    resize(page, 2200, 1080)
    assert {pane(page, label).bounding_box()["y"] for label in "ACEH"} == {
        page.locator(".panel").bounding_box()["y"]
    }


def test_without_scripts_it_is_one_long_page_with_everything_on_it(browse, tmp_path):
    study = text_study(tmp_path, references={"Rota.txt": "Nights: 4"}, **EVERY_OPTION)
    page = open_pair(browse, study, java_script_enabled=False)
    parts = [".request", "[data-label=reference]", "[data-label=A]", ".rubric", ".notes"]
    parts += [".questions", "#verdict", "#hand-back"]
    tops = [page.locator(part).bounding_box()["y"] for part in parts]
    assert tops == sorted(set(tops))
    expect(page.locator("button[type=button]:visible")).to_have_count(0)
