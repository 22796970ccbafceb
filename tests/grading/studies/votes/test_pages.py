import re

import openpyxl
import pytest
from django.core.management import call_command

from accounts.models import Role
from accounts.people import person_for
from blindgrade.errors import Refusal
from grading.models import Judgment, Study
from tests import cast
from tests.browser import accessibility_faults
from tests.config.test_routes import TABLE
from tests.tasks.sources.views.forms import fields_of

pytestmark = pytest.mark.django_db

ROWS = ("1,new,old,model_a,ana", "1,old,new,model_a,Ben", "2,old,new,tie,Ben")


@pytest.fixture
def study(bring):
    bring(*ROWS)
    return bring("1,old,new,tie,judge", automated=True).study


@pytest.fixture
def run(capsys):
    def run(words):
        call_command(*words.split())
        return " ".join(" ".join(capsys.readouterr()).split())

    return run


def test_an_upload_is_checked_refused_or_stored(write):
    admin = cast.administrator()

    def upload(*rows, **fields):
        with write(*rows).open("rb") as file:
            fields |= {"file": file, "study_name": "arena", "baseline_name": "old"}
            return cast.words(admin.post("/studies/import/", fields, follow=True))

    assert "Row 2, column winner: “both” is not" in upload("1,old,new,both,ana")
    assert "Would add 3 human votes" in upload(*ROWS, dry_run="on")
    assert not Study.objects.exists()
    assert "Human votes 3 Automated votes 0 Tasks 2 Systems 2" in upload(*ROWS)
    words = upload("1,old,new,tie,judge", automated="on")
    assert "old baseline 3 1 new 3 1" in words
    assert "imported votes open 3 human, 1 automated" in cast.words(admin.get("/studies/"))
    assert "imported 3 votes from “votes.csv” into “arena”" in cast.words(admin.get("/audit/"))


def test_the_sheet_and_the_columns_are_chosen_on_the_page(write, tmp_path):
    admin, book = cast.administrator(), openpyxl.Workbook()
    for title in ("One", "Two"):
        sheet = book.create_sheet(title)
        sheet.append(["task_id", "model_a", "model_b", "Sieger", "Wer"])
        sheet.append([1, "old", "new", "A", f"grader {title}"])
    book.save(tmp_path / "votes.xlsx")

    def send(page, changes, path=tmp_path / "votes.xlsx"):
        with path.open("rb") as file:
            return admin.post("/studies/import/", fields_of(page) | changes | {"file": file})

    page = send(admin.get("/studies/import/"), {"study_name": "arena", "baseline_name": "old"})
    assert "More than one sheet" in cast.words(page)
    page = send(page, {"sheet": "Two"})
    assert "Wer grader Two" in cast.words(page)
    page = send(page, {"column:Sieger": "winner", "column:Wer": "grader", "dry_run": "on"})
    assert "Would add 1 human vote" in cast.words(page)
    other = send(page, {"dry_run": "on"}, write(*ROWS))  # for which those choices mean nothing
    assert "Would add 3 human votes" in cast.words(other)
    assert "grader Two" in cast.words(admin.get(send(page, {}).url + "graders/"))


def test_every_page_of_a_study_works_or_says_that_it_does_not_apply(study):
    admin = cast.administrator()
    viewer = cast.signed_in(person_for(email="viewer@example.org", role=Role.VIEWER))
    working = []
    for route, *_ in TABLE:
        if "<study_id>" not in route or "/results/" in route:
            continue
        address = re.sub(r"<\w+>", "1", route.replace("<study_id>", str(study.pk)))
        assert viewer.get(address).status_code == 403, route
        response = admin.get(address)
        assert response.status_code == 200, route
        if "does not apply" in cast.words(response):
            assert "does not apply" in cast.words(admin.post(address, follow=True))
        else:
            working.append(route.removeprefix("/studies/<study_id>/"))
    assert sorted(working) == ["", "delete/", "graders/", "lock/", "progress/"]
    assert "not blinded here" in cast.words(viewer.get(f"/studies/{study.pk}/results/"))


def test_a_voter_is_excluded_with_a_reason_until_the_study_is_locked(study):
    admin, address = cast.administrator(), f"/studies/{study.pk}/graders/"

    def post(**fields):
        return cast.words(admin.post(address, fields, follow=True))

    assert "Give the reason" in post(grader="ben")
    assert "has no grader “cy”" in post(grader="cy", reason="Random")
    assert "judge is an automated judge" in post(grader="judge", reason="Random")
    assert "Ben is excluded, with 2 judgments." in post(grader="ben", reason="Random")
    assert [row["grades"] for row in cast.download(study, "win-rates")] == ["1"]
    assert "Ben is included again, with 2 judgments." in post(grader="Ben", action="include")
    assert "It has 3 human votes" in cast.words(admin.get(f"/studies/{study.pk}/lock/"))
    admin.post(f"/studies/{study.pk}/lock/")
    assert "is locked, so it cannot be changed" in post(grader="ben", reason="Random")


def test_the_placeholder_set_is_offered_nowhere_and_takes_no_name(study, tmp_path):
    admin, placeholder = cast.administrator(), study.task_set
    assert "Import your first task set" in cast.words(admin.get("/sets/"))
    for address in (f"/sets/{placeholder.pk}/", f"/studies/new/{placeholder.pk}/"):
        assert admin.get(address).status_code == 404
    with pytest.raises(Refusal, match=r"There is no task set named .* Import one"):
        call_command("study", "create", "other", "--set", placeholder.name)

    real = cast.import_set(tmp_path, [cast.task("1")], {}, name=placeholder.name)
    assert real != placeholder
    assert admin.get("/studies/new/").url == f"/studies/new/{real.pk}/"


def test_the_commands_work_or_say_that_they_do_not_apply(write, run):
    command = f"import judgments {write(*ROWS)} --study arena --baseline old"
    assert "nothing was stored" in run(f"{command} --dry-run")
    assert "Added 3 human votes" in run(command)
    write("1,old,new,a,j")
    assert "Added 1 automated vote" in run(f"{command} --automated")
    assert "Ben is excluded" in run("study exclude-grader arena ben --reason Random")
    assert "3 human votes (2 excluded) and 1 automated vote on 2 tasks" in run("study status arena")
    assert "j automated 1 Ben human 2 Random ana human 1" in run("study progress arena")
    assert "included again" in run("study include-grader arena ben")
    for words in (
        *(f"study {action} arena" for action in ("open", "check", "prepare", "pause", "discard")),
        "study add-system arena new",
        "invite a@example.org --study arena --any-occupation",
    ):
        with pytest.raises(Refusal, match="That does not apply to “arena”"):
            run(words)
    run("study lock arena")
    assert "arena locked" in run("study list")
    assert Judgment.objects.count() == 4


@pytest.mark.django_db(transaction=True)
def test_votes_are_uploaded_in_a_browser_on_accessible_pages(browse, write):
    page = browse(cast.administrator(), "/studies/")
    page.get_by_role("link", name="Import votes").click()
    page.get_by_label("File of votes").set_input_files(write(*ROWS))
    page.get_by_label("Study", exact=True).fill("arena")
    page.get_by_label("Baseline").fill("old")
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Import").click()
    page.get_by_text("Added 3 human votes").wait_for()
    assert accessibility_faults(page) == []
    page.get_by_role("link", name="Graders").click()
    page.get_by_text("2 graders").wait_for()
    assert accessibility_faults(page) == []
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.locator(".site-header").bounding_box()["height"] < 90  # two lines
