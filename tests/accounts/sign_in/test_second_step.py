import re
import time
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

import accounts
from accounts.attempts import LIMITS
from accounts.invitations import issue_link
from accounts.models import ApiToken, Attempt, AuditEvent, Invitation, Person, RecoveryCode, Role
from accounts.sign_in.rescue import make_sign_in_link
from accounts.states import account_of
from accounts.tokens import create_token
from grading.studies.roster.leaving import erase
from tests import cast
from tests.accounts.sign_in.steps import (
    PASSWORD,
    App,
    by_password,
    by_provider,
    link_for,
    set_up_app,
    who,
    with_password,
)

pytestmark = pytest.mark.django_db
CODE, MOVE = "/sign-in/code/", "/two-step/?move=1"
LIMIT_REACHED = "person.code-limit-reached"


@pytest.fixture
def admin():
    person = with_password()
    person.client = by_password(person)
    person.app = set_up_app(person.client)
    return person


def give(client, code):
    return client.post(CODE, {"code": code})


def by_link(url, **form):
    client = Client()
    client.last = client.post(urlsplit(url).path, form)
    return client


def connected(person, provider):
    """As from the Account page."""
    assert who(by_provider(provider, "a-1", client=person.client)) == person.pk
    return "a-1"


def sixteen_minutes_pass(monkeypatch):
    later = time.time() + 16 * 60
    monkeypatch.setattr(time, "time", lambda: later)


WAYS_IN = {
    "password": lambda person, _: by_password(person),
    "link": lambda person, _: by_link(link_for(person), password="a new passphrase"),
    "demo link": lambda p, _: by_link(issue_link(purpose=Invitation.Purpose.DEMO, person=p)),
    "sign-in link": lambda person, _: by_link(make_sign_in_link(person=person)),
    "provider": lambda person, provider: by_provider(provider, connected(person, provider)),
    "link and provider": lambda p, provider: by_provider(provider, "a-1", f"{link_for(p)}oidc/"),
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_every_way_in_asks_for_the_code_and_gives_nothing_before(admin, provider, way):
    provider.add_user("a-1", admin.email)
    client = WAYS_IN[way](admin, provider)
    assert client.last.url == CODE
    for path in ("/tokens/", "/two-step/", "/password/"):
        assert client.post(path, {"name": "x", "scope": "full"}).url.startswith("/sign-in/?next=")
    assert (who(client), ApiToken.objects.count()) == (None, 0)
    give(client, admin.app.code())
    assert who(client) == admin.pk


def test_only_the_entrance_signs_anyone_in():
    root = Path(accounts.__file__).parent.parent
    sources = [
        p for top in ("accounts", "config", "grading", "tasks") for p in (root / top).rglob("*.py")
    ]
    callers = [path.name for path in sources if re.search(r"(?<!\w)login\(", path.read_text())]
    assert callers == ["entrance.py"]


def test_a_wrong_code_sets_nothing_up_and_the_key_stays():
    client = by_password(with_password())
    key = cast.page(client.get("/two-step/")).select_one("#key").text
    for code in ("12345", "１２３４５６"):
        refused = client.post("/two-step/", {"code": code})
        assert "That code is not right" in cast.words(refused)
        assert cast.page(refused).select_one("#key").text == key
    assert not Person.objects.get().has_totp


def test_setting_it_up_signs_other_browsers_out_and_stores_nothing_readable():
    person = with_password()
    here, elsewhere = by_password(person), by_password(person)
    app = set_up_app(here)
    assert (who(here), Session.objects.count()) == (person.pk, 1)
    assert who(elsewhere) is None
    stored = str([*Person.objects.values(), *RecoveryCode.objects.values(), dict(here.session)])
    assert len(set(app.recovery_codes)) == 10
    for secret in (app.totp.secret, *app.recovery_codes):
        assert secret not in stored
        assert secret.replace("-", "") not in stored


def test_a_code_works_once_and_only_near_its_time(admin):
    first, second = by_password(admin, next="/people/"), by_password(admin)
    assert "is not right" in cast.words(give(first, admin.app.code(3)))
    code = admin.app.code()
    assert give(first, f"{code[:3]} {code[3:]}").url == "/people/"
    assert "has been used" in cast.words(give(second, code))
    assert "has been used" in cast.words(give(second, admin.app.code(0)))
    assert who(second) is None


def test_a_recovery_code_works_once_and_under_another_secret_key(admin, settings):
    settings.SECRET_KEY = "the key of the installation that a backup was restored into"
    client, again = by_password(admin), by_password(admin)
    assert "secret key has changed" in cast.words(give(client, admin.app.code()))
    onward = give(client, admin.app.recovery_codes[0].upper()).url
    assert "You have 9 recovery codes left" in cast.words(client.get(onward))
    assert "has been used" in cast.words(give(again, admin.app.recovery_codes[0]))
    assert AuditEvent.objects.filter(action="person.recovery-code-used", actor=admin).count() == 1


def test_guesses_are_limited_and_no_password_link_or_token_buys_more(admin):
    for _ in range(5):
        assert give(by_password(admin), "wrong").status_code == 200
    assert account_of(admin).is_held_back
    client = by_link(link_for(admin), password=PASSWORD)
    _, secret = create_token(person=admin, name="script", scope="full", actor=admin)
    api, own = Client(headers={"Authorization": f"Bearer {secret}"}), f"/api/v1/people/{admin.pk}/"
    assert api.generic("POST", f"{own}unlock/").json()["is_locked_out"] is True
    assert "cannot disconnect an administrator" in api.generic("POST", f"{own}disconnect/").text
    assert give(client, admin.app.code()).status_code == 429
    logged = AuditEvent.objects.filter(action__startswith="person.code-").order_by("pk")
    assert [one.action for one in logged] == [*["person.code-refused"] * 4, LIMIT_REACHED]
    call_command("people", "unlock", admin.email)
    give(client, admin.app.code())
    assert who(client) == admin.pk


def test_more_browsers_do_not_buy_more_guesses(monkeypatch):
    few = replace(LIMITS["code"], account=1, known_browser=2, known_browsers=3)
    monkeypatch.setitem(LIMITS, "code", few)
    person = with_password()
    first, second, from_before = (by_password(person) for _ in range(3))
    app = set_up_app(first)
    give(by_password(person, second), app.code())

    def guesses(client):
        by_password(person, client)
        return [give(client, "wrong").status_code for _ in range(3)].count(200)

    assert [guesses(one) for one in (first, second)] == [2, 1]
    assert account_of(person).is_held_back
    Attempt.objects.all().delete()
    assert [guesses(one) for one in (Client(), from_before, first)] == [1, 0, 2]


def test_a_browser_left_open_needs_the_password_to_set_an_app_up(monkeypatch, configure):
    client = by_password(with_password())
    app = App(cast.page(client.get("/two-step/")).select_one("#key").text)
    sixteen_minutes_pass(monkeypatch)
    assert "Type your password" in cast.words(client.post("/two-step/", {"code": app.code()}))
    assert "not your current" in cast.words(client.post("/two-step/", {"current": "a guess"}))
    configure(passwords=False)
    assert "Sign in again" in cast.words(client.post("/two-step/", {"current": PASSWORD}))
    assert not Person.objects.get().has_totp
    configure(passwords=True)
    client.post("/two-step/", {"current": PASSWORD})
    assert len(set_up_app(client).recovery_codes) == 10


def test_the_old_phone_works_until_the_new_one_is_confirmed(admin):
    assert admin.client.get(MOVE).url == "/two-step/"
    assert admin.client.post("/two-step/", {"code": admin.app.code(), "move": ""}).url == MOVE
    elsewhere = by_password(admin)
    give(elsewhere, admin.app.recovery_codes[0])
    assert who(elsewhere) == admin.pk
    new = set_up_app(admin.client, MOVE)
    assert (who(admin.client), who(elsewhere)) == (admin.pk, None)
    client = by_password(admin)
    assert "not right" in cast.words(give(client, admin.app.recovery_codes[1]))
    give(client, new.code())
    assert who(client) == admin.pk


def test_the_last_recovery_code_is_enough_to_move_to_another_phone(admin):
    RecoveryCode.objects.exclude(pk=RecoveryCode.objects.earliest("pk").pk).delete()
    client = by_password(admin)
    give(client, admin.app.recovery_codes[0])
    set_up_app(client, MOVE)
    assert RecoveryCode.objects.count() == 10


def test_the_wait_for_a_code_ends_with_time_or_a_new_password(admin, monkeypatch):
    outdated = by_password(admin)
    late = by_link(link_for(admin), password="a new passphrase")
    assert give(outdated, admin.app.code()).url == "/sign-in/"
    sixteen_minutes_pass(monkeypatch)
    assert give(late, admin.app.code()).url == "/sign-in/"


def test_changing_it_takes_a_code(admin):
    old = admin.app.recovery_codes
    admin.client.post("/two-step/", {"code": "wrong", "remove": ""})
    shown = admin.client.post("/two-step/", {"code": old[0]})
    new = cast.page(shown).select_one("#codes").text.split()
    assert "not right" in cast.words(admin.client.post("/two-step/", {"code": old[1]}))
    elsewhere = by_password(admin)
    give(elsewhere, new[1])
    admin.client.post("/two-step/", {"code": new[0], "remove": ""})
    assert (who(admin.client), who(elsewhere)) == (admin.pk, None)
    assert (who(by_password(admin)), RecoveryCode.objects.count()) == (admin.pk, 0)


def test_when_it_is_required_an_administrator_can_only_set_it_up(configure):
    person, viewer = with_password(), with_password("viewer", Role.VIEWER)
    from_before = by_password(person)
    configure(requires_totp=True)
    assert from_before.post("/tokens/", {"name": "x", "scope": "full"}).status_code == 302
    assert (who(from_before), who(by_password(viewer))) == (None, viewer.pk)

    client = by_password(person)
    assert (client.last.url, who(client)) == (CODE, None)
    app = set_up_app(client, CODE)
    assert who(client) == person.pk
    refused = client.post("/two-step/", {"code": app.code(), "remove": ""})
    assert "must have an app" in cast.words(refused)
    assert Person.objects.get(pk=person.pk).has_totp


def test_a_reset_from_the_command_line_is_audited_and_ends_sessions(admin):
    call_command("people", "reset-totp", admin.email)
    assert (who(admin.client), who(by_password(admin))) == (None, admin.pk)
    assert AuditEvent.objects.get(action="person.totp-reset").details == {"person": admin.pk}


def test_ending_a_password_says_that_the_app_remains(admin, capsys):
    other = cast.signed_in(with_password("other"))
    page = other.post(f"/people/{admin.pk}/link/", {"end_password": "on"})
    call_command("people", "reset-password", admin.email, "--end-password")
    for said in (cast.words(page), capsys.readouterr().err):
        assert "blindgrade people reset-totp admin@example.org" in said


def test_erasing_leaves_no_secret(admin):
    erase(person=admin, actor=with_password("other"))
    assert not Person.objects.exclude(totp_secret="").exists()
    assert not RecoveryCode.objects.exists()


def test_a_graders_request_makes_no_further_query(settings, configure):
    def queries():
        client = cast.signed_in(person)
        with CaptureQueriesContext(connection) as made:
            assert client.get("/grade/").status_code == 200
        return len(made)

    person = with_password("nurse", Role.GRADER)
    configure(requires_totp=True)
    checked = queries()
    settings.MIDDLEWARE = [name for name in settings.MIDDLEWARE if ".sign_in." not in name]
    assert checked == queries()
