from playwright.sync_api import expect

from grading.models import Study
from tests import cast
from tests.browser import accessibility_faults
from tests.cast import task, work_by


def test_a_newcomer_drafts_checks_and_opens_a_ranking_and_then_adds_a_system(tmp_path, browse):
    submissions = {system: work_by(system, "a") for system in ("first", "second", "late")}
    task_set = cast.import_set(tmp_path, [task("a")], submissions)
    page = browse(cast.administrator(), f"/studies/new/{task_set.pk}/")
    page.get_by_label("Name", exact=True).fill("Pilot")
    page.get_by_role("checkbox", name="late").uncheck()
    page.get_by_label("One ranking of all systems").check()
    for group in page.locator(".option-group > summary").all():
        group.click()
    own_reasons = page.get_by_label("My own list of reasons")
    expect(own_reasons).to_be_hidden()
    page.get_by_label("Yes, from my own list").check()
    own_reasons.fill("Tone")
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Create the draft").click()

    expect(page.locator("#readiness")).to_contain_text("1 occupation cannot be finished")
    assert accessibility_faults(page) == []
    page.get_by_role("link", name="Check and open").click()
    expect(page.locator(".estimate")).to_contain_text("expert hours for 3 judgments")
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Open the study anyway").click()

    page.get_by_role("link", name="Add a system").click()
    expect(page.get_by_role("radio", name="late")).to_be_checked()
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="See what it adds").click()
    expect(page.get_by_role("heading", name="Add late to Pilot?")).to_be_visible()
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Add late").click()
    expect(page.get_by_role("status")).to_contain_text("is added, with 1 comparison")
    study = Study.objects.get()
    assert study.loss_reasons == ["Tone"]
    assert [one.candidates.count() for one in study.comparisons.all()] == [3, 3]
