import logging
import socket
import time
from dataclasses import replace
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client
from django.utils import timezone
from joserfc.jwk import OctKey, RSAKey

from accounts import admission
from accounts.invitations import issue_link
from accounts.models import AuditEvent, Invitation, Person, Role
from accounts.people import person_for
from accounts.sign_in import oidc
from accounts.sign_in.options import read_options
from accounts.states import account_of
from blindgrade.errors import Refusal
from grading.studies.roster.leaving import deactivate, erase
from tests import cast
from tests.accounts.sign_in.steps import (
    PASSWORD,
    by_password,
    by_provider,
    invited,
    link_for,
    told,
    who,
    with_password,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def nurse(provider):
    provider.add_user("n-1", "Nurse@Example.org")
    return invited()


def test_an_invited_person_is_matched_by_address_once_and_then_by_subject(provider, nurse):
    first = by_provider(provider, "n-1", "/sign-in/oidc/?next=/grade/help/")
    assert (who(first), first.last.url) == (nurse.pk, "/grade/help/")
    nurse.refresh_from_db()
    assert account_of(nurse).state == "active"
    assert Client().get(nurse.link).status_code == 410

    provider.add_user("n-1", "married.name@example.org", verified=False)
    again = by_provider(provider, "n-1", "/sign-in/oidc/?next=//elsewhere.invalid/")
    assert (who(again), again.last.url) == (nurse.pk, "/")
    assert AuditEvent.objects.filter(action="person.connected").count() == 1

    provider.add_user("newcomer", nurse.email)
    assert "connected to another account" in told(by_provider(provider, "newcomer"))


def _expire(person):
    person.invitations.update(expires_at=timezone.now())


@pytest.mark.parametrize(
    ("email", "verified", "before", "message"),
    [
        ("stranger@example.org", True, None, "has not been invited"),
        ("nurse@example.org", False, None, "is not confirmed by Hospital ID"),
        ("nurse@example.org", "false", None, "is not confirmed by Hospital ID"),
        (None, True, None, "No e-mail address came"),
        ("nurse@example.org", True, _expire, "no invitation that still works"),
        ("nurse@example.org", True, lambda p: p.invitations.all().delete(), "no invitation"),
        (
            "nurse@example.org",
            True,
            lambda person: admission.revoke_links(person=person, actor=None),
            "no invitation that still works",
        ),
        ("nurse@example.org", True, lambda p: deactivate(person=p, actor=None), "deactivated"),
    ],
)
def test_nobody_else_gets_in_or_is_added(provider, nurse, email, verified, before, message):
    provider.add_user("someone", email, verified)
    if before:
        before(nurse)
    client = by_provider(provider, "someone")
    assert message in told(client)
    assert who(client) is None
    assert list(Person.objects.values_list("email", "oidc_subject")) == [(nurse.email, "")]


def test_a_token_that_fails_any_check_is_refused_and_never_logged(provider, nurse, caplog):
    caplog.set_level(logging.INFO, logger="accounts")
    faults = [
        {"claims": {"iss": "https://other.invalid"}},
        {"claims": {"aud": ["another-client"]}},
        {"claims": {"exp": int(time.time()) - 600}},
        {"claims": {"nonce": "another"}},
        {"claims": {"nonce": None}},
        {"claims": {"sub": ""}},
        {"key": RSAKey.generate_key(2048, {"kid": "own"})},
        {"header": {"alg": "none"}},
        {"header": {"alg": "HS256"}, "key": OctKey.generate_key(256)},
    ]
    secrets = []
    for fault in faults:
        provider.reset()
        vars(provider).update(fault)
        client = by_provider(provider, "n-1")
        assert "could not be accepted" in told(client), fault
        assert who(client) is None
        secrets += provider.secrets
    logged = [one.getMessage() for one in caplog.records if one.name.startswith("accounts")]
    assert len(logged) == len(faults) == len(secrets) / 3
    assert logged[1].endswith("invalid_claim aud")
    assert not [secret for secret in secrets if secret in "".join(logged)]


def test_a_provider_may_want_the_secret_posted_and_give_the_address_apart(provider, nurse):
    provider.metadata = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    provider.claims = {"email": None, "email_verified": None}
    assert who(by_provider(provider, "n-1")) == nurse.pk


def test_a_refusal_by_the_provider_is_told(provider):
    assert "was cancelled or not allowed" in told(by_provider(provider, "unknown there"))


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(provider, nurse):
    asker, other = Client(), Client()
    callback = provider.approve(asker.get("/sign-in/oidc/").url, sub="n-1")
    other.get(callback)
    assert "not begun in this browser" in told(other)
    asker.get(callback)
    assert (who(asker), who(other)) == (nurse.pk, None)
    asker.post("/sign-out/")
    asker.get(callback)
    assert who(asker) is None


def test_a_wrong_secret_issuer_or_endpoint_is_refused(provider, nurse, settings, configure, caplog):
    for metadata in ({"issuer": "https://other.invalid"}, {"jwks_uri": "ftp://127.0.0.1/keys"}):
        provider.metadata, client = metadata, Client()
        assert client.get("/sign-in/oidc/").url == "/sign-in/"
        assert "could not be accepted" in told(client)
        oidc._discoveries.clear()
    provider.reset()
    configure(provider=replace(settings.SIGN_IN.provider, client_secret="mistyped"))
    assert who(by_provider(provider, "n-1")) is None
    assert caplog.messages[-1] == "OpenID Connect sign-in failed: OAuthError invalid_client"


def test_a_link_vouches_for_an_unverified_address_but_not_for_another(provider, nurse):
    provider.add_user("colleague", "colleague@example.org")
    wrong = by_provider(provider, "colleague", f"{nurse.link}oidc/")
    assert "The invitation is for nurse@example.org" in told(wrong)

    provider.add_user("unverified", nurse.email, verified=False)
    slow = Client()
    late = provider.approve(slow.get(f"{nurse.link}oidc/").url, sub="unverified")
    assert who(by_provider(provider, "unverified", f"{nurse.link}oidc/")) == nurse.pk
    slow.get(late)
    assert "has been used" in told(slow)
    assert (who(wrong), who(slow)) == (None, None)


def test_a_new_link_shuts_out_whoever_used_the_last(provider, nurse):
    provider.add_user("other", nurse.email, verified=False)
    other = by_provider(provider, "other", f"{nurse.link}oidc/")
    assert "Connected." in cast.words(other.get("/password/"))
    Client().post(link_for(nurse), {"password": PASSWORD})
    assert (who(other), who(by_provider(provider, "other"))) == (None, None)

    other = by_password(nurse)
    assert who(other) == nurse.pk
    assert who(by_provider(provider, "n-1", f"{link_for(nurse)}oidc/")) == nurse.pk
    assert (who(other), who(by_password(nurse))) == (None, None)


def test_whoever_is_signed_in_keeps_their_password_on_connecting_by_a_link(provider):
    person = with_password("nurse", Role.GRADER)
    client = by_password(person)
    for subject in ("n-1", "n-2"):
        provider.add_user(subject, person.email, verified=False)
        by_provider(provider, subject, f"{link_for(person)}oidc/", client)
        assert Person.objects.get().oidc_subject == subject
        assert (who(client), who(by_password(person))) == (person.pk, person.pk)


def test_an_administrator_with_a_password_is_not_matched_by_address_alone(provider):
    provider.add_user("a-1", with_password().email)
    assert "Sign in with your password this once" in told(by_provider(provider, "a-1"))
    assert Person.objects.get().oidc_subject == ""


def test_strangers_leave_little_behind(provider, nurse):
    Client().get("/sign-in/code/")
    assert not Session.objects.exists()
    Client().get("/sign-in/oidc/")
    assert Session.objects.get().expire_date <= timezone.now() + timedelta(hours=1)
    Session.objects.update(expire_date=timezone.now())
    client = by_provider(provider, "n-1")
    assert Session.objects.get().expire_date > timezone.now() + timedelta(days=29)
    assert provider.discoveries == 1

    client.logout()
    session = client.session
    session["unsent token"] = [{"critique": "An hour's work"}]
    assert session.get_expiry_age() == timedelta(days=30).total_seconds()


def test_the_first_administrators_link_does_not_lead_to_the_provider(provider):
    link = urlsplit(issue_link(purpose=Invitation.Purpose.FIRST_ADMINISTRATOR)).path
    assert Client().get(f"{link}oidc/").url == link
    assert "Hospital ID" not in cast.words(Client().get(link))


@pytest.mark.parametrize(
    "end",
    [
        lambda person: erase(person=person, actor=None),
        lambda person: call_command("people", "disconnect", person.email),
        lambda person: admission.reset_password(person=person, actor=None, end_password=True),
    ],
)
def test_erasing_or_disconnecting_forgets_the_subject_and_signs_out(provider, nurse, end):
    client = by_provider(provider, "n-1")
    end(nurse)
    assert Person.objects.values_list("oidc_issuer", "oidc_subject").get() == ("", "")
    assert who(client) is None


def test_a_connected_person_is_kept_out_once_deactivated(provider, nurse):
    by_provider(provider, "n-1")
    deactivate(person=nurse, actor=None)
    assert who(by_provider(provider, "n-1")) is None


@pytest.mark.parametrize("is_frozen", [False, True])
def test_passwords_work_while_the_provider_is_down(
    provider, settings, configure, monkeypatch, is_frozen
):
    monkeypatch.setattr("accounts.sign_in.oidc.SECONDS_TO_ANSWER", 0.1)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        if is_frozen:
            own.listen()
        issuer = f"http://127.0.0.1:{own.getsockname()[1]}"
        configure(provider=replace(settings.SIGN_IN.provider, issuer=issuer))
        shown = cast.words(Client().get("/sign-in/oidc/", follow=True))
    assert "no answer from Hospital ID" in shown
    assert "Or use your password" in shown
    person = with_password()
    assert who(by_password(person)) == person.pk


def test_with_passwords_off_no_page_takes_one(provider, configure, settings):
    person = with_password()
    settings.EMAIL_HOST = "127.0.0.1"
    configure(passwords=False)
    client = by_password(person)
    assert not cast.page(client.last).select("[type=password]")
    client.post(link_for(person), {"password": "another long one"})
    assert client.post("/sign-in/forgot/", {"email": person.email}).url == "/sign-in/"
    assert who(client) is None
    cast.signed_in(person).post("/password/", {"current": PASSWORD, "password": "another long one"})
    assert Person.objects.get().check_password(PASSWORD)

    provider.add_user("a-1", person.email)
    assert who(by_provider(provider, "a-1")) == person.pk


def test_with_passwords_off_the_command_line_gives_a_way_in(provider, configure, capsys):
    configure(passwords=False)
    first = Client()
    link = urlsplit(issue_link(purpose=Invitation.Purpose.FIRST_ADMINISTRATOR)).path
    own_link = urlsplit(first.post(link, {"email": "admin@example.org"}).url).path
    person = Person.objects.get(role=Role.ADMINISTRATOR)
    assert (who(first), account_of(person).state) == (None, "invited")
    provider.add_user("a-1", person.email, verified=False)
    configure(requires_totp=True)
    assert by_provider(provider, "a-1", f"{own_link}oidc/").last.url == "/sign-in/code/"
    assert by_provider(provider, "a-1").last.url == "/sign-in/code/"  # having left the QR code
    configure(requires_totp=False)

    call_command("people", "sign-in-link", person.email)
    link, client = urlsplit(capsys.readouterr().out.strip()).path, Client()
    assert "Sign in as admin@example.org" in cast.words(client.get(link))
    client.post(link)
    assert who(client) == person.pk
    assert Client().post(link).status_code == 410
    with pytest.raises(Refusal, match="not an administrator"):
        call_command(
            "people", "sign-in-link", person_for(email="g@example.org", role="grader").email
        )


SET_UP = {f"BLINDGRADE_OIDC_{name}": "x" for name in ("CLIENT_ID", "CLIENT_SECRET")}


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (SET_UP, "Set BLINDGRADE_OIDC_ISSUER too"),
        (SET_UP | {"BLINDGRADE_OIDC_ISSUER": "http://login.invalid"}, "with https"),
        ({"BLINDGRADE_PASSWORDS": "off"}, "nobody could sign in"),
        ({"BLINDGRADE_TOTP": "yes"}, "Give optional or required"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(variables, message):
    with pytest.raises(Refusal, match=message):
        read_options(variables)
