import socket
from urllib.parse import urlsplit

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Mailbox
from django.utils import timezone

from accounts.invitations import invite_administrator, issue_link
from accounts.models import Invitation, Person
from blindgrade.errors import Refusal
from grading.studies.inviting import invite_grader
from tests import cast
from tests.cast import words
from tests.servers import free_ports

pytestmark = pytest.mark.django_db

PASSWORD = {"password": "a long and odd password"}


@pytest.fixture
def study(tmp_path):
    return cast.draft_study(tmp_path, [cast.task("a")])


def invite(study, email="nurse@example.org"):
    return invite_grader(study=study, email=email, any_occupation=True)


def path_of(link):
    return urlsplit(getattr(link, "url", link)).path


def whoever_is_signed_in(client):
    account = cast.page(client.get("/", follow=True)).select_one(".account span")
    return account and account.text


def test_a_link_asks_for_a_password_and_signs_in(client, study):
    path = path_of(invite(study))
    assert "Choose a password" in words(client.get(path))
    assert client.post(path, PASSWORD, follow=True).redirect_chain[-1][0] == "/grade/"
    assert client.get(path).url == "/"

    client.post("/sign-out/")
    client.post("/sign-in/", {"username": "Nurse@Example.org", **PASSWORD})
    assert whoever_is_signed_in(client) == "nurse@example.org"


def test_using_one_link_spends_all_of_that_persons(client, study):
    first, second = path_of(invite(study)), path_of(invite(study))
    client.post(first, PASSWORD)
    client.logout()
    for path in (first, second):
        response = client.post(path, {"password": "another odd password"})
        assert (response.status_code, "has been used" in words(response)) == (410, True)
    assert Person.objects.get().check_password(PASSWORD["password"])


def test_a_weak_password_does_not_spend_the_link(client, study):
    path = path_of(invite(study))
    assert "too short" in words(client.post(path, {"password": "abc"}))
    assert client.post(path, PASSWORD).status_code == 302


def test_an_expired_or_mistyped_link_says_what_to_do(client, study):
    path = path_of(invite(study))
    Invitation.objects.update(expires_at=timezone.now())
    assert "expired. Ask the person who invited you" in words(client.post(path, PASSWORD))
    assert "Check that you copied all of it" in words(client.get(path[:-3] + "/"))


def test_the_database_does_not_hold_a_links_token(study):
    token = path_of(invite(study)).split("/")[2]
    assert token not in str(Invitation.objects.values().get())


@pytest.mark.parametrize("purpose", [Invitation.Purpose.SET_PASSWORD, Invitation.Purpose.DEMO])
def test_a_link_warns_before_it_replaces_a_sign_in(study, purpose):
    path = path_of(issue_link(purpose=purpose, person=cast.grader(study).person))
    client = cast.administrator()
    assert "You are signed in as administrator@example.org" in words(client.get(path))
    assert whoever_is_signed_in(client) == "administrator@example.org"
    client.post(path, PASSWORD)
    assert whoever_is_signed_in(client) == "grader@example.org"


def test_the_first_administrators_link_works_only_while_there_is_none(client):
    first, second = (
        path_of(issue_link(purpose=Invitation.Purpose.FIRST_ADMINISTRATOR)) for _ in range(2)
    )
    assert "There is no administrator yet" in words(client.get("/", follow=True))
    client.post(first, {"email": "first@example.org", **PASSWORD})
    assert client.post(second, {"email": "second@example.org", **PASSWORD}).status_code == 410
    assert Person.objects.get().is_administrator


def test_a_grader_cannot_also_be_an_administrator(study):
    invite(study)
    with pytest.raises(Refusal, match="one account cannot be both"):
        invite_administrator(email="nurse@example.org", actor=None)


def test_a_new_link_replaces_a_forgotten_password(client, study):
    person = cast.grader(study).person
    response = cast.administrator().post(f"/people/{person.pk}/link/")
    client.post(path_of(cast.page(response).select_one("#sent-link")["value"]), PASSWORD)
    assert Person.objects.get(pk=person.pk).check_password(PASSWORD["password"])


def test_a_loopback_link_says_how_to_let_others_in(study, settings):
    warning = invite(study).warning
    assert all(part in warning for part in ("others cannot open it", "--host", "BLINDGRADE_URL"))
    settings.BLINDGRADE_URL = "https://grading.example.org"
    link = invite(study)
    assert (link.url.rpartition("/invite/")[0], link.warning) == (settings.BLINDGRADE_URL, "")


def test_mail_goes_out_only_when_smtp_is_set_and_never_names_the_study(study, settings, tmp_path):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    assert invite(study).delivery.startswith("No e-mail was sent")
    inbox = Mailbox(tmp_path / "mail")
    server = Controller(inbox, hostname="127.0.0.1", port=free_ports(1)[0])
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    settings.EMAIL_USE_TLS = False
    server.start()
    try:
        link = invite(study)
    finally:
        server.stop()
    (mail,) = inbox.mailbox
    assert link.delivery == "The link was sent to nurse@example.org."
    assert (mail["To"], link.url in mail.get_payload()) == ("nurse@example.org", True)
    assert study.name not in mail.as_string()


def test_the_link_is_still_shown_when_mail_fails(client, study, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = not_listening.getsockname()
        link = invite(study)
    assert link.delivery.startswith("The e-mail could not be sent")
    assert client.post(path_of(link), PASSWORD).status_code == 302


@pytest.mark.parametrize("typed", ["nurses", "Registred Nurses"])
def test_a_near_miss_of_an_occupation_gets_a_suggestion(study, typed):
    with pytest.raises(Refusal, match="Did you mean “Registered Nurses”"):
        invite_grader(study=study, email="nurse@example.org", occupation_titles=[typed])
    assert not Person.objects.exists()
