import pytest

from grading.models import Assignment, Enrollment, Study
from tasks.models import Job
from tests import cast
from tests.cast import LAWYERS, NURSES, page, task, words, work_by

pytestmark = pytest.mark.django_db

FORM = {
    "name": "Pilot",
    "baseline": "expert",
    "systems": ["one"],
    "graders_per_comparison": "2",
    "allow_downloads": "on",
}


@pytest.fixture
def client():
    return cast.administrator()


@pytest.fixture
def task_set(tmp_path):
    submissions = {system: work_by(system, "a", "b") for system in ("one", "two")}
    return cast.import_set(tmp_path, [task("a"), task("b", LAWYERS)], submissions)


@pytest.fixture
def url(client, task_set):
    return client.post(f"/studies/new/{task_set.pk}/", FORM).url


def test_creating_a_draft_queues_only_the_files_that_it_needs(client, url):
    shown = words(client.get(url))
    assert "Comparisons 2 Tasks 2 Graders per comparison 2 Judgments wanted 4" in shown
    assert "4 files left to scrub and render. No worker is running" in shown
    assert Job.objects.filter(kind="prepare-file").count() == 4
    cast.run_jobs()
    progress = page(client.get(f"{url}preparing/"))
    assert "2 of 2 comparisons are prepared" in progress.text
    assert not progress.section.has_attr("hx-get")


def test_the_instructions_look_the_same_to_the_administrator_as_to_graders(client, tmp_path):
    instructions = "Be **fair**.\n• Check sums\n• Say why <script>"
    study = cast.running_study(tmp_path, [task("a")], instructions=instructions)
    grader = cast.grader(study)

    planned = page(client.get(f"/studies/{study.pk}/")).select_one("#options .prose")

    assert (planned.strong.text, len(planned.select("li")), planned.script) == ("fair", 2, None)
    assert planned == page(grader.get("/grade/")).select_one(".prose")
    assert planned == page(grader.get(cast.next_pair(grader))).select_one(".instructions .prose")


def test_a_draft_can_be_opened_from_any_of_its_tabs(client, url):
    for tab in ("", "blinding/", "graders/", "practice/", "progress/"):
        assert len(page(client.get(url + tab)).select(f".heading [href='{url}check/']")) == 1


def test_a_refused_form_keeps_what_was_typed(client, task_set, url):
    response = client.post(f"/studies/new/{task_set.pk}/", FORM | {"instructions": "Be strict."})
    assert "already a study named “Pilot”" in words(response)
    assert page(response).textarea.text.strip() == "Be strict."


def test_a_draft_can_be_edited_until_it_opens(client, url):
    client.post(f"{url}edit/", FORM | {"systems": ["one", "two"]})
    assert "Comparisons 4" in words(client.post(f"{url}open/", follow=True))
    assert "has opened, so it cannot be changed" in words(client.post(f"{url}edit/", FORM))
    assert "cannot be discarded" in words(client.post(f"{url}discard/", follow=True))


def test_a_draft_can_be_discarded(client, url):
    cast.grader(Study.objects.get())
    client.post(f"{url}discard/")
    assert not Study.objects.exists()


def test_locking_warns_of_pairs_in_hand(client, url):
    client.post(f"{url}open/")
    cast.run_jobs()
    cast.next_pair(cast.grader(Study.objects.get()))
    assert "1 pair is in graders’ hands" in words(client.get(f"{url}lock/"))
    client.post(f"{url}lock/")
    assert Study.objects.get().state == "locked"


def test_inviting_again_replaces_a_graders_occupations(client, url):
    for occupation in (NURSES, LAWYERS):
        fields = {"email": "Nurse@example.org", "occupation_titles": [occupation]}
        response = client.post(f"{url}graders/", fields)
    assert page(response).select_one("#sent-link")["value"].startswith("http://127.0.0.1:8000/")
    assert [str(one) for one in Enrollment.objects.get().occupations.all()] == [LAWYERS]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"email": "a@example.org"}, "Choose either the grader’s occupations or any occupation"),
        ({"email": "administrator@example.org", "any_occupation": "on"}, "so they never grade"),
    ],
)
def test_an_invitation_that_cannot_work_is_refused(client, url, fields, cause):
    assert cause in words(client.post(f"{url}graders/", fields))
    assert not Enrollment.objects.exists()


def test_viewing_as_a_grader_takes_no_seat_and_works_on_a_draft(client, url):
    assert "No pair is prepared yet" in words(client.get(f"{url}as-grader/", follow=True))
    cast.run_jobs()
    shown = page(client.get(f"{url}as-grader/", follow=True))
    assert len(shown.select(".sides .pane")) == 2
    assert shown.select_one("#verdict button").has_attr("disabled")
    download = shown.select_one("a[download]")["href"]
    assert cast.body(client.get(download)).startswith(b"Work by ")
    assert cast.grader(Study.objects.get()).get(download).status_code == 403
    assert client.get(download.replace(":", ":x")).status_code == 404
    assert not Assignment.objects.exists()
