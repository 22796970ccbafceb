"""Ranking, scoring and answering in Chromium."""

import pytest
from playwright.sync_api import expect

from grading.models import Judgment
from tests.browser import accessibility_faults
from tests.grading.workspace.answers.asking import FAULT, QUESTIONS, as_shown, opened

pytestmark = pytest.mark.django_db(transaction=True)

# In one go, since each real key press waits for the page to be painted.
PRESS_SHIFT_1 = """(times) => {
  const key = { key: "!", code: "Digit1", shiftKey: true, bubbles: true, cancelable: true };
  while (times--) document.activeElement.dispatchEvent(new KeyboardEvent("keydown", key));
}"""


def letter(page, label):
    return page.locator(".rank-chip", has_text=label)


def says(page, words):
    expect(page.locator(".ranking").get_by_role("status")).to_have_text(words)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def submit(page):
    page.locator("#verdict").get_by_role("button", name="Submit").click()


def is_stopped(page, reminder):
    submit(page)
    expect(page.locator(".still-missing")).to_have_text(f"Not submitted. {reminder}")
    expect(page.locator(".still-missing")).to_be_in_viewport()


def finish(page):
    submit(page)
    page.wait_for_url("**/grade/")


def centre(locator):
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def drag_by_finger(page, source, target):
    screen = page.context.new_cdp_session(page)
    for kind, points in (("Start", [centre(source)]), ("Move", [centre(target)]), ("End", [])):
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})


def test_three_are_ranked_by_click_drag_finger_and_key(tmp_path, browse):
    client, url = opened(tmp_path, sides=3, **QUESTIONS)
    page = browse(client, url, has_touch=True)
    says(page, "Not ranked yet")
    page.locator("#critique").fill("B is the only one that is complete.")
    letter(page, "B").click()
    is_stopped(page, "Give A and C a place in your ranking.")
    expect(letter(page, "A")).to_be_focused()

    letter(page, "A").click()
    letter(page, "C").click()
    says(page, "B, then A, then C")
    letter(page, "C").click()
    assert accessibility_faults(page) == []
    letter(page, "A").click()
    says(page, "B, then A and C equal")
    letter(page, "C").click()
    page.get_by_role("button", name="Put it before B").click()
    says(page, "C, then B, then A")

    letter(page, "A").drag_to(letter(page, "C"))
    says(page, "A and C equal, then B")
    letter(page, "C").drag_to(page.locator(".rank-tray"))
    says(page, "A, then B (C not ranked yet)")
    letter(page, "A").tap()
    letter(page, "C").tap()
    says(page, "A and C equal, then B")
    drag_by_finger(page, letter(page, "C"), page.locator(".rank-gap").nth(1))
    says(page, "A, then C, then B")

    page.get_by_role("button", name="Start again").press("Enter")
    press(page, "Enter", "Enter", "Enter")
    says(page, "A, then B, then C")
    press(page, "ArrowLeft")
    says(page, "A, then B and C equal")
    press(page, "Shift+Tab", "ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowLeft")
    says(page, "B, then A, then C")
    press(page, "Tab", "Delete")
    says(page, "B, then C (A not ranked yet)")
    press(page, "Enter", "ArrowLeft")
    says(page, "B, then A and C equal")
    page.reload()
    says(page, "B, then A and C equal")
    expect(letter(page, "A")).to_have_accessible_name("A, 2nd")

    badge = page.locator("[data-badge-for=questions]")
    expect(badge).to_have_text("6 left")
    is_stopped(page, "Say why A is weaker.")
    assert accessibility_faults(page) == []
    expect(page.get_by_role("group", name="Why is B weaker?")).to_be_hidden()
    for _ in range(2):
        press(page, "Space", "Tab", "Tab", "Tab", "Space", "Tab")
    press(page, "Space")
    expect(badge).to_have_text("1 left")
    is_stopped(page, "Say whether the request said enough to do the work.")
    press(page, "ArrowDown")
    expect(page.locator(".still-missing")).to_be_hidden()
    finish(page)
    assert as_shown(url, "ranks") == [2, 1, 2]
    assert as_shown(url, "reasons") == [["Accuracy"], [], ["Accuracy"]]
    assert Judgment.objects.get().specification == "well-specified"


def test_137_items_are_scored(tmp_path, browse):
    items = [{"score": 2, "criterion": f"States figure {n}\nand its source"} for n in range(1, 137)]
    client, url = opened(tmp_path, [FAULT, *items], rubric="scored", ask_severity=True)
    page = browse(client, url)
    badge, totals = page.locator("[data-badge-for=rubric]"), page.locator(".total")
    rows = page.locator(".rubric-item")
    expect(badge).to_have_text("137 left")
    page.locator(".choice").get_by_label("B is better").check()
    page.locator("#critique").fill("A invents a figure.")
    is_stopped(page, "Score every item before you submit. 137 still to go.")

    # After a look elsewhere, the item that was pointed out has not been skipped.
    page.locator("#critique").focus()
    page.locator(".rubric-next").click()
    press(page, "1", "2", "3", "1", "ArrowDown")
    expect(totals).to_have_text(["−10 of 0", "2 of 2"])
    rows.nth(3).get_by_label("No for all").click()
    press(page, "ArrowDown", "Shift+Digit1")
    page.evaluate(PRESS_SHIFT_1, 131)
    press(page, "Shift+Digit1")
    expect(badge).to_have_text("1 left")
    expect(rows.last).to_be_in_viewport()
    press(page, "Tab")
    expect(page.locator(".rubric-body :focus")).to_have_count(0)

    page.locator(".rubric-find").fill("FIGURE 13")
    expect(page.locator(".rubric-found")).to_have_text("8 of 137 items")
    assert accessibility_faults(page) == []
    page.locator(".rubric-next").click()
    expect(rows.nth(2).get_by_label("Yes, met").first).to_be_focused()
    press(page, "2")
    rows.nth(2).get_by_label("Yes, met").last.click()
    expect(badge).to_be_empty()
    expect(totals).to_have_text(["256 of 270", "270 of 272"])

    is_stopped(page, "Say how serious A’s shortcomings are.")
    page.locator(".questions").get_by_role("radio", name="Catastrophic").check()
    page.locator(".choice").get_by_label("A is better").check()
    page.locator(".questions").get_by_role("radio", name="Acceptable").check()
    finish(page)
    assert as_shown(url, "severities") == ["", "acceptable"]
    assert as_shown(url, "rubric_marks") == [
        ["met", "cannot-judge", "not-met", "not-met", *["met"] * 133],
        ["not-met", "met", "met", "not-met", *["met"] * 133],
    ]
