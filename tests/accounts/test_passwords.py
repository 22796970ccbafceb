import re
import threading
from urllib.parse import urlsplit

import pytest
from django.test import Client

from accounts.invitations import invite_administrator, invite_viewer, send_link
from accounts.models import Invitation, Person, Role
from accounts.passwords import MAIL_THREAD
from blindgrade.errors import Refusal
from tests import cast
from tests.cast import page, words
from tests.mail_server import mail_server

pytestmark = pytest.mark.django_db

OLD, NEW = "a long and odd password", "another odd password"


@pytest.fixture
def person():
    person = cast.person_for(email="nurse@example.org", role=Role.GRADER)
    person.set_password(OLD)
    person.save()
    return person


def works(password):
    fields = {"username": "nurse@example.org", "password": password}
    return Client().post("/sign-in/", fields).status_code == 302


def is_signed_in(client):
    return client.get("/").url != "/sign-in/"


def link_in(response):
    return urlsplit(page(response).select_one("#sent-link")["value"]).path


def ask_for_link(email):
    response = Client().post("/sign-in/forgot/", {"email": email})
    for thread in threading.enumerate():
        if thread.name == MAIL_THREAD:
            thread.join()
    return response


@pytest.mark.parametrize("end", [False, True])
def test_a_reset_ends_the_old_password_at_once_only_if_asked_to(person, end):
    session, fields = cast.signed_in(person), {"end_password": "on"} if end else {}
    link = link_in(cast.administrator().post(f"/people/{person.pk}/link/", fields))
    assert (works(OLD), is_signed_in(session)) == (not end, not end)
    Client().post(link, {"password": NEW})
    assert (works(OLD), works(NEW), is_signed_in(session)) == (False, True, False)


def test_a_replaced_or_revoked_link_says_so_and_sets_no_password(client, person):
    administrator, own = cast.administrator(), f"/people/{person.pk}/"
    first, second = (link_in(administrator.post(f"{own}link/")) for _ in range(2))
    administrator.post(f"{own}revoke/")
    assert "replaced by a newer one" in words(client.post(first, {"password": NEW}))
    assert "was withdrawn" in words(client.post(second, {"password": NEW}))
    assert "has no link that works" in words(administrator.post(f"{own}revoke/", follow=True))
    assert works(OLD)


def test_the_last_administrators_way_in_cannot_be_ended():
    client = cast.administrator()
    own = f"/people/{client.person.pk}/"
    client.post(f"{own}link/")
    for action in ("link", "revoke"):
        response = client.post(f"{own}{action}/", {"end_password": "on"}, follow=True)
        assert "the last administrator" in words(response)
    assert Invitation.objects.get().revocation == ""


def test_changing_a_password_keeps_this_session_and_ends_the_rest(client, person):
    here, there = cast.signed_in(person), cast.signed_in(person)
    link = urlsplit(send_link(person=person, actor=None).url).path
    assert "not your current" in words(here.post("/password/", {"current": NEW, "password": NEW}))
    assert "too short" in words(here.post("/password/", {"current": OLD, "password": "abc"}))
    here.post("/password/", {"current": OLD, "password": NEW})
    assert (is_signed_in(here), is_signed_in(there)) == (True, False)
    assert (works(OLD), works(NEW)) == (False, True)
    assert "password was changed after this link" in words(client.get(link))
    assert client.get("/password/").url == "/sign-in/?next=/password/"


def test_a_forgotten_password_is_mailed_without_showing_who_has_an_account(person, settings):
    cast.person_for(email="uninvited@example.org", role=Role.GRADER)
    answers = set()
    with mail_server(settings) as server:
        for name in ("nurse", "nobody", "uninvited"):
            responses = [ask_for_link(f"{name}@example.org") for _ in range(4)]
            assert [one.status_code for one in responses] == [200, 200, 200, 429]
            answers.add(tuple(words(one).replace(name, "") for one in responses))
    assert len(answers) == 1
    assert [mail["To"] for mail in server.mails] == ["nurse@example.org"] * 3
    assert works(OLD)
    Client().post(re.search(r"/invite/\S+", server.mails[0].get_content())[0], {"password": NEW})
    assert works(NEW)


def test_without_smtp_a_forgotten_password_is_for_an_administrator(person):
    assert "Ask the person who invited you" in words(ask_for_link(person.email))
    assert not Invitation.objects.exists()


def test_a_viewer_lands_on_the_studies_and_is_offered_nothing_else(client):
    fields = {"email": "viewer@example.org", "role": "viewer"}
    link = link_in(cast.administrator().post("/people/", fields))
    assert "invited to read the results" in words(client.get(link))
    response = client.post(link, {"password": NEW}, follow=True)
    assert (response.status_code, response.redirect_chain[-1][0]) == (200, "/studies/")
    assert [one.text for one in page(response).select("nav[aria-label=Main] a")] == ["Studies"]
    assert [client.get(path).status_code for path in ("/people/", "/grade/")] == [403, 403]


def test_an_account_has_one_role(person):
    invite_viewer(email="viewer@example.org", actor=None)
    with pytest.raises(Refusal, match="is a viewer"):
        invite_administrator(email="viewer@example.org", actor=None)
    with pytest.raises(Refusal, match="is a grader"):
        invite_viewer(email=person.email, actor=None)
    assert sorted(Person.objects.values_list("role", flat=True)) == ["grader", "viewer"]
