import pytest
from playwright.sync_api import expect

from grading.models import Enrollment, Study
from tests import cast
from tests.browser import accessibility_faults
from tests.cast import task
from tests.grading.results.judging import comparisons_of, judge, study_of

pytestmark = pytest.mark.django_db(transaction=True)


def test_from_the_results_to_those_who_looked_at_them(browse, tmp_path):
    study = study_of(tmp_path, [task("a"), task("b")], {"x": 1, "y": 1}, design="ranking")
    for task_id, name in ["aa", "bb", "ac"]:
        last = judge(comparisons_of(study, task_id)[0], name, {"x": 1, "expert": 2, "y": 2})
    Enrollment.objects.filter(grader=last.grader).update(exclusion_reason="Too quick")
    Study.objects.update(is_paused=True)

    page = browse(cast.administrator(), f"/studies/{study.pk}/results/", color_scheme="dark")
    expect(page.get_by_role("heading", level=1)).to_have_text("study open paused")
    page.set_viewport_size({"width": 500, "height": 900})
    assert accessibility_faults(page) == []

    for tab in ("Ratings", "Head to head", "Agreement"):
        page.get_by_role("navigation", name="Results").get_by_role("link", name=tab).click()
        expect(page.locator(".result-tabs [aria-current]")).to_have_text(tab)
        assert accessibility_faults(page) == []

    page.emulate_media(color_scheme="light")
    page.get_by_role("link", name="See who looked").click()
    expect(page.locator(".sentence").first).to_contain_text("looked at the results")
    page.get_by_label("Kind").select_option(label="Imports")
    page.get_by_label("Study").select_option(label="Every study")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".sentence")).to_have_count(3)
    assert accessibility_faults(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="Download 3 events").click()
    assert len(cast.rows_of(download.value.path().read_text())) == 3
