import pytest
from django.core.management import call_command

from accounts.models import AuditEvent, Person, Role
from accounts.people import person_for
from blindgrade.errors import Refusal
from grading.studies.roster.inviting_many import invite_many
from grading.studies.roster.leaving import erase
from tasks.models import TaskSet
from tasks.sources.authoring.contributors import add_contributor, remove_contributor
from tasks.sources.authoring.drafting import revise
from tasks.sources.authoring.models import Contributor, Draft
from tests import cast, writing
from tests.config.api.world import api_of

pytestmark = pytest.mark.django_db


def test_an_administrator_makes_a_set_and_invites_an_author_who_lands_on_their_tasks(client):
    admin = cast.administrator()
    authors = admin.post("/sets/new/", {"name": "Ours"}).url + "authors/"
    form = {"email": "Nurse@example.org", "occupations": [cast.NURSES], "others": "Midwives\n"}

    link = cast.page(admin.post(authors, form)).select_one("#sent-link")["value"]
    page = client.post(link, {"password": "a long enough phrase"}, follow=True)

    assert page.redirect_chain[-1][0] == "/write/"
    assert "Ours Write a new task" in cast.words(page)
    assert "Midwives; Registered Nurses 0 0 0" in cast.words(admin.get(authors))


def test_the_command_makes_a_set_and_invites_lists_and_removes(capfd):
    call_command("authors", "create-set", "Ours")
    call_command("authors", "invite", "a@example.org", "--set=ours", "--occupation", "lawyers")
    assert "/invite/" in capfd.readouterr().out
    call_command("authors", "add", "b@example.org", "--set=Ours", "--review-only")
    call_command("authors", "add", "c@example.org", "--set=Ours", "--occupation", "Lawers")
    assert "“Lawers” is not a published title" in capfd.readouterr().err
    call_command("authors", "remove", "c@example.org", "--set=Ours")
    writing.approve(writing.complete_draft(writing.author(TaskSet.objects.get())))

    call_command("authors", "list", "--set=Ours")

    rows = cast.rows_of(capfd.readouterr().out)
    assert [(row["email"], row["occupations"], row["approved"]) for row in rows] == [
        ("a@example.org", "Lawyers", "0"),
        ("author@example.org", cast.NURSES, "1"),
        ("b@example.org", "", "0"),
    ]
    assert [row["may_write"].lower() for row in rows] == ["true", "true", "false"]


def test_the_api_invites_changes_and_removes_an_author():
    api = api_of()
    authors = f"sets/{api('POST sets/', {'name': 'Ours'})['id']}/authors/"
    link = api(f"POST {authors}", {"email": "a@example.org", "occupations": ["lawyers"]})
    one = f"{authors}{link['person']}/"

    assert api(f"GET {authors}")["results"][0]["occupations"] == ["Lawyers"]
    assert api(f"PUT {one}", {"may_write": False})["may_write"] is False
    assert api(f"GET people/{link['person']}/")["role"] == "author"
    api(f"DELETE {one}")
    assert api.error(f"GET {one}")[0] == 404


def test_a_grader_can_become_an_author_and_an_author_can_be_invited_to_grade(tmp_path, author):
    study = cast.running_study(tmp_path, [cast.task("one", deliverable_files={"a.txt": "A."})])
    grader = cast.grader(study)
    in_hand = cast.next_pair(grader)

    add_contributor(task_set=author.task_set, email=grader.person.email)
    invite_many(study=study, text=author.person.email, any_occupation=True)

    assert cast.grade(grader, in_hand).status_code == 302
    assert len(cast.grade_all(author)) == 1
    assert set(Person.objects.values_list("role", flat=True)) == {Role.AUTHOR}
    assert study.name in cast.words(cast.administrator().get(f"/people/{author.person.pk}/"))


@pytest.mark.parametrize("role", [Role.ADMINISTRATOR, Role.VIEWER])
def test_nobody_who_sees_results_is_also_an_author(author, role):
    person_for(email="boss@example.org", role=role)

    with pytest.raises(Refusal, match="neither write nor review"):
        add_contributor(task_set=author.task_set, email="boss@example.org")
    with pytest.raises(Refusal, match="is an author"):
        person_for(email=author.person.email, role=role)


def test_a_removed_author_loses_their_drafts_until_they_are_added_again(author):
    url = writing.complete_draft(author).get_absolute_url()

    remove_contributor(task_set=author.task_set, person=author.person)
    assert author.get(url).status_code == 403
    assert Person.objects.get(pk=author.person.pk).role == Role.GRADER
    assert author.get("/").url == "/grade/"

    writing.author(may_write=False)
    assert "You do not write for this set" in cast.words(author.get(url))
    author.post(f"/write/sets/{author.task_set.pk}/")
    assert Draft.objects.count() == 1
    assert AuditEvent.objects.filter(action="contributor.removed").count() == 1


def test_erasing_an_author_keeps_only_what_they_handed_in(author):
    writing.complete_draft(author, {"critique": "Never sent."})
    version = writing.approve(approved := writing.complete_draft(author))
    revise(draft=approved)
    writing.typed(approved, {"critique": "Nor was this."})
    author.get(f"/write/{approved.pk}/check/")

    erase(person=author.person, actor=None)

    assert list(Draft.objects.values_list("prompt", "state")) == [(version.prompt, "approved")]
    assert not Contributor.objects.exists()
    cast.run_jobs()  # the search that was waiting finds nothing to do
    assert list(author.task_set.current_versions()) == [version]
