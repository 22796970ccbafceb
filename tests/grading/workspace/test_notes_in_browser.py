import io
import wave

import pytest
from PIL import Image
from playwright.sync_api import expect

from grading.models import Judgment
from tests.browser import accessibility_faults
from tests.cast import assignment_at, grader, next_pair, running_study, task
from tests.previewing import png, zip_of
from tests.workbooks import workbook_of

pytestmark = pytest.mark.django_db(transaction=True)

TEXT = "# Plan\n\nGive 5 mg twice a day.\n\n" + "More words.\n\n" * 40 + f"```\n{'wide ' * 60}\n```"
# A hundred of these fill a block, so that later ones are not loaded at first.
LONG_LINE = "word " * 200


def saved(write):
    write(content := io.BytesIO())
    return content.getvalue()


def every_kind_of_file():
    paper = Image.new("RGB", (200, 260), "white")
    book = workbook_of(A1="front")
    budget = book.create_sheet("Budget")
    for row in range(1, 401):
        budget.append([f"item {row}", row])

    def sound(content):
        with wave.open(content, "wb") as recording:
            recording.setparams((1, 1, 8000, 0, "NONE", ""))
            recording.writeframes(bytes([100, 150]) * 4000 * 12)

    members = {"chart.png": png(size=(300, 300)), "page.html": f"<p>{LONG_LINE}</p>\n" * 120}
    return {
        "a.pdf": saved(lambda to: paper.save(to, "PDF", save_all=True, append_images=[paper] * 2)),
        "b.xlsx": saved(book.save),
        "c.wav": saved(sound),
        "d.zip": zip_of(members),
    }


def pair_of(tmp_path, files, **columns):
    """The files are side A, and the text is B."""
    model = [{"task_id": "t", "deliverable_text": TEXT}]
    study = running_study(tmp_path, [task("t", deliverable_files=files, **columns)], {"m": model})
    client = grader(study)
    url = next_pair(client)
    seat = assignment_at(url).seat
    with_files = seat.comparison.candidates.filter(packet__text_html="").get().position
    type(seat).objects.filter(pk=seat.pk).update(display_order=[with_files, 1 - with_files])
    return client, url, with_files


def open_file(page, extension):
    page.locator("[data-label=A] .file-tabs a", has_text=extension).dispatch_event("click")
    expect(page.locator("[data-label=A] .file-tabs [aria-current]")).to_contain_text(extension)
    return page.locator("[data-label=A] .file:not([hidden])")


def write(page, text):
    expect(page.locator(".note.is-current textarea")).to_be_focused()
    page.keyboard.insert_text(text)


def expect_saved(page):
    expect(page.locator(".draft-status")).to_have_text("Draft saved")


def submit(page):
    page.get_by_label("A is better").check()
    page.locator("#critique").fill("It is clearer.")
    page.get_by_role("button", name="Submit").click()
    page.wait_for_url("**/grade/")


def test_a_note_in_each_kind_of_place_leads_back_there_and_reaches_the_judgment(browse, tmp_path):
    long_text = {"log.txt": f"{LONG_LINE}\n" * 120}
    client, url, position = pair_of(tmp_path, every_kind_of_file(), reference_files=long_text)
    page = browse(client, url)
    pin = page.locator("[data-label=A] [data-pin]")

    file = open_file(page, ".pdf")
    pin.click()
    assert accessibility_faults(page) == []
    file.locator(".pages-paper").nth(2).click()
    write(page, "page")
    file.get_by_label("Zoom in").click()
    paper, spot = file.locator(".pages-paper").nth(2), file.locator(".note-marker")
    paper_box = paper.bounding_box()
    assert spot.bounding_box()["x"] == pytest.approx(paper_box["x"] + paper_box["width"] / 2, abs=2)

    file = open_file(page, ".xlsx")
    file.get_by_role("link", name="Budget").click()
    expect(file.get_by_text("item 1", exact=True)).to_be_visible()
    file.get_by_label("Go to a cell").fill("B390")
    page.keyboard.press("Enter")
    expect(file.locator(".workbook-pane")).to_be_focused()
    page.keyboard.press("n")
    write(page, "cell")
    file.get_by_role("link", name="Sheet").click()
    expect(file.locator(".workbook-tabs .note-marker")).to_be_visible()
    assert accessibility_faults(page) == []

    file = open_file(page, ".wav")
    file.locator(".media-stage").press("ArrowRight")
    pin.click()
    write(page, "time")

    file = open_file(page, ".zip")
    file.get_by_role("link", name="chart.png").press("Enter")
    expect(file.locator(".pages-scroll")).to_be_focused()
    pin.click()
    file.locator(".pages-paper").click(position={"x": 10, "y": 290})
    write(page, "spot")
    assert accessibility_faults(page) == []
    file.get_by_role("link", name="Next").click()
    file.get_by_role("link", name="Source").click()
    file.locator(".text-more").scroll_into_view_if_needed()
    pin.click()
    file.locator("[data-line='115']").click()
    write(page, "source")

    page.get_by_text("Give 5 mg").dblclick(position={"x": 8, "y": 8})
    page.locator("[data-label=B] [data-pin]").click()
    write(page, "quote")

    page.get_by_label("File to write a note about").select_option(label="B")
    page.get_by_role("button", name="Note on this whole file").click()
    write(page, "whole")

    page.locator("[data-show-references]").click()
    page.locator(".text-more").scroll_into_view_if_needed()
    page.locator("[data-label=reference] [data-pin]").click()
    page.locator(".text-plain > span").nth(109).click()
    write(page, "line")

    places = {
        "page": ("A-1.pdf", "page 3", ".pages-page:nth-child(3)"),
        "cell": ("A-2.xlsx", "Budget!B390", "td.is-selected:has-text('390')"),
        "time": ("A-3.wav", "0:05", ".media:has(input[aria-valuetext='0 min 5 s'])"),
        "spot": ("A-4.zip", "chart.png, bottom left", ".zip .pages-paper"),
        "source": ("A-4.zip", "page.html, source, line 115", "[data-line='115']"),
        "quote": ("", "paragraph 2, “Give”", "p:has-text('Give 5 mg')"),
        "whole": ("", "", None),
        "line": ("log.txt", "line 110", ".text-plain + .text-plain > span"),
    }
    in_words = [", ".join(filter(None, [name or "B", at])) for name, at, _ in places.values()]

    def reopen():
        """With no memory of which files were open."""
        page.evaluate("addEventListener('pagehide', () => sessionStorage.clear())")
        page.goto(url)
        page.get_by_role("tab", name="Notes").click()
        expect(page.locator(".note-place")).to_have_text(in_words)

    def follow_notes(*texts):
        for text in texts:
            number, holder = list(places).index(text) + 1, places[text][2]
            page.locator(".note-place").nth(number - 1).click()
            if holder:
                marker = page.locator(f"{holder} .note-marker.is-current[data-number='{number}']")
                expect(marker).to_be_in_viewport()

    expect(page.locator(".note-place")).to_have_text(in_words)
    expect_saved(page)
    reopen()
    follow_notes(*places)
    submit(page)
    sides = [position] * 5 + [1 - position] * 2 + [None]
    assert [
        (note["position"], note["file"], note["place"], note["text"])
        for note in Judgment.objects.get().notes
    ] == [(side, *places[text][:2], text) for side, text in zip(sides, places, strict=True)]
    reopen()
    expect(page.locator(".notes textarea, [data-pin]:visible")).to_have_count(0)
    assert accessibility_faults(page) == []
    follow_notes("cell", "source")


def test_notes_by_keyboard_by_touch_in_a_second_tab_and_with_no_script(browse, tmp_path):
    client, url, _ = pair_of(tmp_path, {"dose.py": "".join(f"x{n} = 1\n" for n in range(99))})
    page = browse(client, url, has_touch=True, color_scheme="dark")
    other = page.context.new_page()
    other.goto(url)
    page.bring_to_front()
    notes, press = page.locator(".note:not(.is-deleted) textarea"), page.keyboard.press

    for key in ("w", "n", "Escape"):
        press(key)
    expect(page.locator(".pinning")).to_be_hidden()
    expect(page.locator(".text-scroll")).to_be_focused()
    press("n")
    for _ in range(25):
        press("Shift+ArrowDown")
    expect(page.locator(".pinning [role=status]")).to_have_text("A-1.py, line 99")
    expect(page.locator(".pinning-sight")).to_be_visible()
    assert accessibility_faults(page) == []
    press("Enter")
    write(page, "By keyboard")
    press("Shift+Tab")
    press("Enter")
    expect(page.locator(".note-marker")).to_have_count(0)
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    expect_saved(page)
    page.reload()
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Undo").press("Enter")
    expect(notes).to_have_value("By keyboard")

    for text in ("", "By touch"):
        page.locator("[data-label=B] [data-pin]").tap()
        page.locator(".text-answer").get_by_text("Give 5 mg").tap()
        write(page, text)
    page.get_by_label("Delete this note").nth(1).tap()
    page.get_by_role("tab", name="Request").tap()
    page.locator("[data-label=B] .note-marker[data-number='2']").tap()
    expect(notes.last).to_be_focused()
    expect_saved(page)

    in_words = ["A-1.py, line 99", "B, paragraph 2, “Give 5 mg twice a day.”"]
    other.evaluate("dispatchEvent(new Event('focus'))")
    expect(other.locator(".note-place")).to_have_text(in_words)
    expect(other.locator(".note-marker")).to_have_count(2)
    page.context.close()

    page = browse(client, url, java_script_enabled=False)
    for place in ("Line 40", "near the end"):
        new = page.get_by_role("group", name="Add a note")
        new.get_by_label("File").select_option(label="A-1.py")
        new.get_by_label("Place").fill(place)
        new.get_by_label("Note").fill("With no script")
        new.get_by_role("button", name="Save the note").click()
        expect(page.locator(".note-place").last).to_have_text(f"A-1.py, {place.lower()}")
    submit(page)
    assert [(note["place"], note["text"]) for note in Judgment.objects.get().notes] == [
        ("line 99", "By keyboard"),
        ("paragraph 2, “Give 5 mg twice a day.”", "By touch"),
        ("line 40", "With no script"),
        ("near the end", "With no script"),
    ]
