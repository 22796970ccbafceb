"""The editor's scripts, with the grading page's saving beneath them."""

import pytest
from playwright.sync_api import expect

from tasks.occupations.models import OnetOccupation, OnetTask
from tasks.sources.authoring.models import Draft
from tasks.sources.authoring.rubric import written_items
from tests import cast, writing
from tests.browser import accessibility_faults


def saved(page):
    expect(page.locator(".draft-status")).to_have_text("Draft saved")
    return Draft.objects.get()


def criteria(page):
    return page.locator(".rubric-builder textarea").evaluate_all(
        "boxes => boxes.map(box => box.value).filter(Boolean)"
    )


def test_nothing_typed_is_lost_to_a_dropped_connection_a_reload_or_a_second_tab(browse):
    nurses = OnetOccupation.objects.create(code="29-1141.00", title=cast.NURSES)
    OnetTask.objects.create(number=7, occupation=nurses, statement="Record vital signs.")
    page = browse(writing.author(), "/write/")
    page.get_by_role("button", name="Write a new task").click()
    page.get_by_label("Request", exact=True).fill("Record the vital signs.")
    page.get_by_text("Paste many items at once").click()
    page.get_by_label("Lines to add").fill("+2 One\nTwo\n-5 Three")
    page.get_by_role("button", name="Add these lines").click()
    page.get_by_role("button", name="Move up item 3").click()
    page.get_by_role("button", name="Remove item 1").click()
    page.locator("[data-found] input").check()
    draft = saved(page)
    assert [(one.points, one.criterion) for one in written_items(draft)] == [
        (-5, "Three"),
        (1, "Two"),
    ]
    assert (draft.onet_tasks, draft.pasted) == ([7], "")

    page.route("**/draft/", lambda route: route.abort())
    page.get_by_role("button", name="Put back item 1").click()
    page.get_by_role("button", name="Add an item").click()
    page.keyboard.type("Four")
    expect(page.locator(".draft-status")).to_contain_text("Not saved: no connection.")
    page.get_by_role("button", name="Next: files").click()
    assert page.url.endswith(draft.get_absolute_url())
    page.reload()
    assert criteria(page) == ["One", "Three", "Two", "Four"]
    page.unroute("**/draft/")
    page.evaluate("dispatchEvent(new Event('online'))")
    saved(page)

    other = page.context.new_page()
    other.goto(draft.get_absolute_url())
    other.get_by_label("Item 2", exact=True).fill("Three, reworded")
    saved(other)
    page.get_by_label("Hours that the work takes").fill("3")
    expect(page.get_by_label("Item 2", exact=True)).to_have_value("Three, reworded")
    page.get_by_role("button", name="Next: files").click()
    page.wait_for_url("**/files/")
    work = {"name": "Chart.txt", "mimeType": "text/plain", "buffer": b"Pulse 72."}
    page.get_by_label("Add your deliverable’s files").set_input_files(work)
    expect(page.get_by_text("Added 1 file.")).to_be_visible()

    draft.refresh_from_db()
    assert [one.criterion for one in written_items(draft)] == [
        "One",
        "Three, reworded",
        "Two",
        "Four",
    ]
    assert (draft.hours, draft.onet_tasks, draft.set_aside) == ("3", [7], [])


@pytest.mark.exhaustive
def test_an_authors_pages_are_accessible(browse):
    author = writing.author(name="mira.okafor")
    draft = writing.complete_draft(author, work={"a.txt": b"By Mira Okafor."})
    author.get(f"/write/{draft.pk}/check/")
    cast.run_jobs()
    page = browse(author, "/write/")

    for path in ("", f"{draft.pk}/", f"{draft.pk}/files/", f"{draft.pk}/check/"):
        page.goto(f"/write/{path}")
        assert accessibility_faults(page) == [], path
