from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.test import Client

from accounts.invitations import send_link
from accounts.models import Attempt, AuditEvent, Invitation, Person
from blindgrade.errors import Refusal
from grading.models import Assignment, Judgment
from grading.results.exports import TABLES, export_table
from grading.studies.inviting import invite_grader
from grading.studies.roster.leaving import deactivate, erase
from tests import cast
from tests.cast import task, words

pytestmark = pytest.mark.django_db

EMAIL = "forgotten@example.org"
PASSWORD = {"password": "a long and odd password"}


@pytest.fixture
def study(tmp_path):
    return cast.running_study(tmp_path, [task("a"), task("b")], graders_per_comparison=1)


@pytest.fixture
def grader(study):
    """Has judged one pair, and holds the other with a draft."""
    client = Client()
    link = invite_grader(study=study, email=EMAIL, any_occupation=True, years=37)
    client.post(urlsplit(link.url).path, PASSWORD)
    client.person = Person.objects.get(email=EMAIL)
    cast.grade(client, cast.next_pair(client), critique="A critique that stays.")
    client.pair = cast.next_pair(client)
    client.post(f"{client.pair}draft/", {"critique": "Words never sent.", "revision": 0})
    return client


def whole_database():
    models = apps.get_models(include_auto_created=True)
    rows = [list(model._base_manager.values_list()) for model in models]
    return str([rows, [session.get_decoded() for session in Session.objects.all()]]).lower()


def sign_in(**fields):
    return Client().post("/sign-in/", {"username": EMAIL, **PASSWORD} | fields)


def test_deactivating_ends_sessions_and_links_for_good_and_frees_the_seat(study, grader):
    link = urlsplit(send_link(person=grader.person, actor=None).url).path
    administrator, own = cast.administrator(), f"/people/{grader.person.pk}/"
    administrator.post(f"{own}deactivate/")
    assert "has been deactivated" in words(Client().get(link))
    assert "has been deactivated" in words(sign_in())
    assert "deactivated" not in words(sign_in(password="wrong"))
    assert "Reactivate them first" in words(administrator.post(f"{own}link/", follow=True))
    with pytest.raises(Refusal, match="Reactivate them first"):
        invite_grader(study=study, email=EMAIL, any_occupation=True)
    held = cast.assignment_at(grader.pair)
    assert (held.seat.state, held.draft_critique) == ("free", "Words never sent.")

    administrator.post(f"{own}reactivate/")
    assert grader.get("/grade/").url == "/sign-in/?next=/grade/"
    assert "was withdrawn" in words(Client().get(link))
    assert sign_in().status_code == 302
    done = AuditEvent.objects.filter(actor=administrator.person).order_by("pk")
    assert [one.action for one in done] == ["person.deactivated", "person.reactivated"]


def test_erasing_leaves_no_trace_of_who_it_was_and_changes_no_result(study, grader):
    administrator, url = cast.administrator(), f"/people/{grader.person.pk}/erase/"
    send_link(person=grader.person, actor=administrator.person)
    sign_in(password="wrong")
    administrator.post(f"/studies/{study.pk}/lock/")

    def results():
        tables = set(TABLES) - {"hours", "audit"}
        return {one: "".join(export_table(study=study, table=one, actor=None)) for one in tables}

    before, secrets = results(), [EMAIL, grader.person.password.lower(), "words never sent"]
    assert all(secret in whole_database() for secret in secrets)
    warning = administrator.get(url)
    assert all(part in words(warning) for part in ("hours first", "1 judgment,", "(1 draft)"))
    hours = cast.page(warning).select_one(".notice a")["href"]
    assert EMAIL in cast.body(administrator.get(hours)).decode()

    administrator.post(url)
    assert [secret for secret in [*secrets, "forgotten"] if secret in whole_database()] == []
    person = Person.objects.get(pk=grader.person.pk)
    assert (person.years_of_experience, person.last_login, person.is_active) == (None, None, False)
    assert (Invitation.objects.count(), Attempt.objects.count()) == (0, 0)
    assert Session.objects.get().session_key == administrator.session.session_key
    assert results() == before
    assert Judgment.standing().get().critique == "A critique that stays."
    for action in ("erase", "reactivate", "link", "experience"):
        response = administrator.post(f"/people/{person.pk}/{action}/", follow=True)
        assert "was erased, and that cannot be undone" in words(response)


def test_a_form_sent_while_signed_out_is_erased_too_and_none_is_kept_afterwards(grader):
    Client().post(grader.pair, {"critique": "Sent while signed out."})
    assert "sent while signed out" in whole_database()

    erase(person=grader.person, actor=None)

    assert "sent while signed out" not in whole_database()
    Client().post(grader.pair, {"critique": "Sent while signed out."})
    assert "sent while signed out" not in whole_database()


def test_an_erased_persons_seat_is_freed_and_their_address_can_return_as_someone_new(study, grader):
    erase(person=grader.person, actor=None)
    assert not Assignment.objects.filter(state="active").exists()
    assert cast.grader(study, "forgotten").person != grader.person


@pytest.mark.parametrize("action", [deactivate, erase])
def test_the_last_administrator_who_can_sign_in_stays(action):
    first = cast.administrator().person
    second = cast.person_for(email="second@example.org", role=cast.Role.ADMINISTRATOR)
    for actor in (None, first):
        with pytest.raises(Refusal, match="the last administrator"):
            action(person=first, actor=actor)
    second.set_password("chosen at last")
    second.save()
    with pytest.raises(Refusal, match="Ask another administrator"):
        action(person=first, actor=first)
    action(person=first, actor=second)
    with pytest.raises(Refusal, match="the last administrator"):
        action(person=second, actor=first)  # a request that was already under way
