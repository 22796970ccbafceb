from datetime import timedelta
from urllib.parse import unquote, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.admission import revoke_links
from accounts.models import AuditEvent, Invitation, Person
from grading.models import Enrollment, Study
from grading.studies.roster.inviting_many import invite_many
from grading.studies.roster.leaving import deactivate
from tests import cast
from tests.cast import LAWYERS, NURSES, page, task, words
from tests.mail_server import mail_server

pytestmark = pytest.mark.django_db

PASSWORD = {"password": "a long and odd password"}


@pytest.fixture
def study(tmp_path):
    return cast.draft_study(tmp_path, [task("a"), task("b", LAWYERS)])


@pytest.fixture
def url(study):
    return f"/studies/{study.pk}/graders/"


def addresses(count):
    return [f"p{number}@example.org" for number in range(count)]


def enrolled():
    return {
        one.grader.person.email: (
            "any" if one.any_occupation else list(map(str, one.occupations.all())),
            one.grader.person.years_of_experience,
        )
        for one in Enrollment.objects.all()
    }


def test_a_list_and_a_file_are_invited_and_each_link_is_its_own_persons(client, url):
    file = SimpleUploadedFile("a.csv", b"Email,Occupation,Years\r\nb@example.org,Lawyers,9\r\n")
    fields = {"email": "A <a@example.org>", "file": file, "occupation_titles": [NURSES], "days": 3}
    administrator = cast.administrator()
    shown = page(administrator.post(url, fields))
    assert enrolled() == {"a@example.org": ([NURSES], None), "b@example.org": ([LAWYERS], 9)}
    rows = cast.rows_of(unquote(shown.select_one("a[download]")["href"].partition(",")[2]))
    copied = [line.split("\t") for line in shown.select_one("#sent-links").text.splitlines()]
    assert copied == [[row["email"], row["link"]] for row in rows]
    for email, link in copied:
        assert f"as {email}" in words(client.get(urlsplit(link).path))
    assert {(one.expires_at - timezone.now()).days for one in Invitation.objects.all()} == {2}
    assert (
        AuditEvent.objects.filter(action="person.invited", actor=administrator.person).count() == 2
    )
    assert "/invite/" not in administrator.get(url).text


def test_one_bad_line_invites_nobody_names_every_problem_and_keeps_the_list(study, url):
    deactivate(person=cast.grader(study, "gone").person, actor=None)
    typed = "\nnew@example.org\nnope\nadministrator@example.org\ngone@example.org\n"
    shown = page(cast.administrator().post(url, {"email": typed, "any_occupation": "on"}))
    assert [item.text.split(". ")[0] for item in shown.select(".notice.error li")] == [
        "Line 3: “nope” is not an e-mail address.",
        "Line 4: administrator@example.org is an administrator",
        "Line 5: gone@example.org is deactivated",
    ]
    assert shown.textarea.text == f"\n{typed}"  # browsers drop the first line break
    assert not Person.objects.filter(email="new@example.org").exists()
    assert (list(enrolled()), Invitation.objects.count()) == (["gone@example.org"], 0)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"email": "a@example.org\0"}, "Null characters"),
        ({"days": "9" * 30}, "less than or equal to 365"),
        ({"email": " "}, "The list has no e-mail address"),
        ({"occupation_titles": [NURSES]}, "Choose either"),
    ],
)
def test_a_form_that_cannot_work_says_why(url, fields, cause):
    fields = {"email": "a@example.org", "any_occupation": "on"} | fields
    assert cause in words(cast.administrator().post(url, fields))
    assert enrolled() == {}


def test_a_list_typed_before_the_study_was_locked_is_not_lost(url):
    Study.objects.update(state="locked")
    response = cast.administrator().post(url, {"email": "a@example.org", "any_occupation": "on"})
    assert "is locked, so it takes no more graders" in words(response)
    assert page(response).textarea.text.strip() == "a@example.org"


def test_inviting_again_replaces_occupations_and_keeps_all_else(study):
    invite_many(study=study, text="a@example.org, Lawyers, 4\nb@example.org, any, 5")
    Enrollment.objects.update(quota=7)
    before = set(Enrollment.objects.values_list("pk", "grader", "quota"))
    again = invite_many(study=study, text=f"b@example.org, {NURSES}, 6\na@example.org, any")
    assert enrolled() == {"a@example.org": ("any", 4), "b@example.org": ([NURSES], 6)}
    assert set(Enrollment.objects.values_list("pk", "grader", "quota")) == before
    assert again.notes[0].startswith("Already in this study")


def test_a_long_list_adds_no_queries_but_its_audit_entries(study):
    def queries(emails):
        with CaptureQueriesContext(connection) as captured:
            invite_many(study=study, text="\n".join(f"{one}, Lawyers, 3" for one in emails))
        return sum("accounts_auditevent" not in query["sql"] for query in captured)

    assert queries(addresses(30)) == queries(["one@example.org"])


def test_mail_shares_one_connection_and_a_refusal_is_told_by_person(url, settings):
    fields = {"email": "\n".join(addresses(4)), "any_occupation": "on"}
    with mail_server(settings, refuses=["p1@example.org"]) as server:
        shown = page(cast.administrator().post(url, fields))
        cast.administrator().post(url, fields | {"no_mail": "on"})
    links = dict(line.split("\t") for line in shown.select_one("#sent-links").text.splitlines())
    assert [mail["To"] for mail in server.mails] == [f"p{n}@example.org" for n in (0, 2, 3)]
    assert all(links[mail["To"]] in mail.get_content() for mail in server.mails)
    assert len(server.connections) == 1
    assert [item.text for item in shown.select(".error li")] == ["p1@example.org: 550 No such user"]


def test_mail_goes_on_when_the_server_hangs_up_after_a_few(study, settings):
    with mail_server(settings, per_connection=2) as server:
        invited = invite_many(study=study, text=" ".join(addresses(5)), any_occupation=True)
    assert [link.mailed for link in invited.links] == [True] * 5
    assert ([mail["To"] for mail in server.mails], len(server.connections)) == (addresses(5), 3)


def test_new_links_go_only_to_those_still_waiting(client, study, url):
    links = invite_many(study=study, text=" ".join(addresses(4)), any_occupation=True).links
    client.post(urlsplit(links[0].url).path, PASSWORD)
    revoke_links(person=Person.objects.get(email="p1@example.org"), actor=None)
    overdue = timezone.now() - timedelta(days=1)
    Invitation.objects.filter(person__email="p2@example.org").update(expires_at=overdue)
    administrator = cast.administrator()
    states = [badge.text for badge in page(administrator.get(url)).select(".people .badge")]
    assert states == ["active", "revoked", "expired", "invited"]

    copied = page(administrator.post(f"{url}resend/")).select_one("#sent-links").text
    assert copied.split()[::2] == ["p2@example.org", "p3@example.org"]
    assert "replaced by a newer one" in words(administrator.get(urlsplit(links[3].url).path))


def test_occupations_and_years_change_without_a_link(study):
    person, client = cast.grader(study, "one", NURSES).person, cast.administrator()
    own = f"/people/{person.pk}/"
    client.post(f"{own}studies/{study.pk}/", {"occupation_titles": [LAWYERS]})
    client.post(f"{own}experience/", {"years": "0"})
    assert "equal to 80" in words(client.post(f"{own}experience/", {"years": "81"}, follow=True))
    Study.objects.update(state="locked")
    assert "is locked" in words(client.post(f"{own}studies/{study.pk}/", {"any_occupation": "on"}))
    assert (enrolled(), Invitation.objects.count()) == ({"one@example.org": ([LAWYERS], 0)}, 0)


def test_lists_of_people_are_searched_and_take_no_more_queries_as_they_grow(study, url):
    client = cast.administrator()

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert [client.get(path).status_code for path in (url, "/people/")] == [200, 200]
        return len(captured)

    def found(path, **query):
        rows = page(client.get(path, query)).select(".people td:first-child a")
        return [row.text for row in rows]

    invite_many(study=study, text="lawyer@example.org, Lawyers")
    few = queries()
    invite_many(study=study, text=" ".join(addresses(30)), occupation_titles=[NURSES])
    assert queries() == few
    assert found(url, q="P29 nurses") == ["p29@example.org"]
    assert found("/people/", q="law", state="invited") == ["lawyer@example.org"]
    assert found("/people/", q="\0", state="nonsense") == []
