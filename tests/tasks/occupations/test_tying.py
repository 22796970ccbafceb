import pytest
from playwright.sync_api import expect

from accounts.models import AuditEvent
from blindgrade.errors import Refusal
from grading.studies.inviting import enroll
from tasks.occupations.finding import search, suggest
from tasks.occupations.tying import set_meaning, set_ties, tied_to
from tasks.sources.importing import import_tasks
from tests import cast
from tests.browser import accessibility_faults
from tests.gdpval_layout import write_task_set
from tests.tasks.occupations.published import bring

pytestmark = pytest.mark.django_db


def numbers(found):
    return [one.number for one in found]


def test_search_goes_by_stems_beginnings_and_numbers_and_prefers_the_occupation(tmp_path):
    assert search("contracts") == suggest("contracts", occupation_title="Lawyers") == []
    bring(tmp_path)
    assert numbers(search("negotiating a contract")) == [4, 3]
    assert numbers(search("electrocard")) == numbers(search("6")) == [6]
    assert numbers(search("recording")) == [3, 1]
    assert numbers(search("recording", occupation_title=cast.NURSES)) == [1, 3]
    assert numbers(search("", occupation_title="Buyers and Purchasing Agents")) == [4, 5]
    assert search("the of and") == search("\0%'") == []
    request = "Draft the contracts, and record the deeds."
    assert numbers(suggest(request, occupation_title=cast.NURSES)) == [1, 3, 4]
    assert numbers(suggest(request, limit=1)) == [3]


def test_ties_are_replaced_audited_once_and_checked(tmp_path):
    bring(tmp_path)
    task = cast.import_set(tmp_path, [cast.task("a")], {}).tasks.get()
    for chosen in ([2, 1], ["3", "2", 3], [2, 3]):
        set_ties(task=task, numbers=chosen, actor=None)
    for wrong, cause in (([1, 99], "has the number 99"), (["1e3"], "is not the number")):
        with pytest.raises(Refusal, match=cause):
            set_ties(task=task, numbers=wrong, actor=None)
    assert numbers(tied_to(task)) == [2, 3]
    events = AuditEvent.objects.filter(action="task.tied").order_by("pk")
    assert [one.details["onet_tasks"] for one in events] == [[1, 2], [2, 3]]
    assert task.versions.count() == 1


def test_without_onet_the_picker_says_what_to_do():
    assert "Import them" in cast.words(cast.administrator().post("/onet/search/"))


def test_a_fresh_installation_suggests_gdpvals_titles(tmp_path):
    tasks = [cast.task("a", "Acountants and Auditors"), cast.task("b", "Editors")]
    report = import_tasks(path=write_task_set(tmp_path, tasks), set_name="set")
    assert [one for one in report.warnings if "occupation" in one] == [
        "The occupation “Acountants and Auditors”, of 1 task, is a new one. "
        "Did you mean “Accountants and Auditors”?"
    ]
    form = cast.page(cast.administrator().get(f"/sets/{report.task_set.pk}/tasks/new/"))
    assert len(form.select("#known-names option")) == 45


def test_an_invitation_for_a_published_title_is_pointed_to_the_sets_own(tmp_path):
    study = cast.draft_study(tmp_path, [cast.task("a", "RN")])
    occupation = study.task_set.current_versions().get().occupation
    set_meaning(occupation=occupation, means="29-1141", actor=None)
    with pytest.raises(Refusal, match="Did you mean “RN”"):
        enroll(study=study, email="a@example.org", occupation_titles=[cast.NURSES])


def test_what_is_ticked_outlasts_the_next_search_and_is_saved(browse, tmp_path):
    bring(tmp_path)
    task_set = cast.import_set(tmp_path, [cast.task("a", prompt="Note the vital signs.")], {})
    task = task_set.tasks.get()
    set_ties(task=task, numbers=[6], actor=None)
    page = browse(cast.administrator(), f"/sets/{task_set.pk}/tasks/{task.pk}/")
    found, chosen = page.locator("[data-found]"), page.locator("[data-chosen]")

    found.get_by_label("Record patients").check()
    page.get_by_label("Search O*NET’s tasks").fill("farmers")
    page.keyboard.press("Enter")
    found.get_by_label("Negotiate contracts").check()
    chosen.get_by_label("Interpret electro").uncheck()
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Save the O*NET tasks").click()

    expect(page.get_by_text("The task’s O*NET tasks were saved.")).to_be_visible()
    assert numbers(tied_to(task)) == [1, 4]
