import hashlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.utils import timezone

from accounts import admission
from accounts.models import ApiToken, AuditEvent, Person, Role
from accounts.people import person_for
from accounts.token_use import count_in_database, count_in_memory
from accounts.tokens import create_token
from blindgrade.errors import Refusal
from grading.studies.roster import leaving
from tests import cast

pytestmark = pytest.mark.django_db


@pytest.fixture
def owner():
    return person_for(email="owner@example.org", role=Role.ADMINISTRATOR)


def token_of(person, **options):
    return create_token(person=person, name="script", scope="full", actor=None, **options)


def use(secret):
    return Client().get("/api/v1/me/", headers={"Authorization": f"Bearer {secret}"})


def test_the_page_shows_a_token_once_and_only_its_hash_is_kept():
    client = cast.administrator()

    made = client.post("/tokens/", {"name": "Nightly", "scope": "read-only"})

    secret = cast.page(made).select_one("#secret")["value"]
    assert use(secret).json()["scope"] == "read-only"
    assert secret not in client.get("/tokens/").text
    assert secret not in str([*ApiToken.objects.values(), *AuditEvent.objects.values()])
    assert ApiToken.objects.get().secret_hash == hashlib.sha256(secret.encode()).hexdigest()


def test_any_administrator_can_revoke_a_token_on_the_page(owner):
    (token, secret), (_, other), client = token_of(owner), token_of(owner), cast.administrator()

    for _ in range(2):
        client.post(f"/tokens/{token.pk}/revoke/")

    assert use(secret).json()["error"]["message"] == "This token was revoked."
    assert use(other).status_code == 200
    assert AuditEvent.objects.get(action="token.revoked").actor == client.person


@pytest.mark.parametrize("role", [Role.GRADER, Role.VIEWER])
def test_only_an_administrator_can_have_one(role):
    with pytest.raises(Refusal, match="Only an administrator can have a token"):
        token_of(person_for(email="someone@example.org", role=role))


def demote(*, person, actor):
    Person.objects.filter(pk=person.pk).update(role=Role.VIEWER)


def end_password(**who):
    admission.reset_password(end_password=True, **who)


@pytest.mark.parametrize("end", [leaving.deactivate, leaving.erase, end_password, demote])
def test_it_ends_with_its_owners_rights_and_does_not_come_back_with_them(owner, end):
    _, secret = token_of(owner)
    colleague = cast.administrator().person
    colleague.set_password("a long password")
    colleague.save()

    end(person=owner, actor=colleague)

    assert use(secret).status_code == 401
    Person.objects.filter(pk=owner.pk).update(role=Role.ADMINISTRATOR, is_active=True)
    assert use(secret).status_code == 401


def test_it_expires(owner):
    token, secret = token_of(owner, days=1)
    assert token.expires_at - token.created_at == pytest.approx(timedelta(1), abs=timedelta(0, 5))
    assert use(secret).status_code == 200

    ApiToken.objects.update(expires_at=timezone.now())

    assert use(secret).json()["error"]["message"] == "This token has expired."


def test_each_token_has_its_own_limit_for_a_minute(owner, settings, monkeypatch):
    settings.BLINDGRADE_API_RATE = 2
    (_, secret), (_, other) = token_of(owner), token_of(owner)

    *allowed, refused = (use(secret) for _ in range(3))

    assert [one.status_code for one in (*allowed, refused, use(other))] == [200, 200, 429, 200]
    assert refused.json()["error"]["code"] == "throttled"
    assert 1 <= int(refused["Retry-After"]) <= 60
    later = timezone.now() + timedelta(seconds=60)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert [use(secret).status_code for _ in range(3)] == [200, 200, 429]


@pytest.mark.django_db(transaction=True)
def test_the_limit_is_exact_over_connections_that_race(owner, settings):
    settings.BLINDGRADE_API_RATE = 25
    token, _ = token_of(owner)

    def allowed(count):
        own = ApiToken.objects.get(pk=token.pk)
        try:
            return sum(count(own) == 0 for _ in range(15))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        for count in (count_in_database, count_in_memory):
            assert sum(pool.map(allowed, [count] * 4)) == 25


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite has a single writer")
@pytest.mark.django_db(transaction=True)
def test_reading_goes_on_while_a_long_write_holds_sqlite(owner):
    _, secret = token_of(owner)

    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as importer:
        importer.execute("BEGIN IMMEDIATE")
        assert use(secret).json()["last_used_at"] is None

    noted = use(secret).json()["last_used_at"]
    assert noted == use(secret).json()["last_used_at"] is not None
    assert connection.cursor().execute("PRAGMA busy_timeout").fetchone() == (20_000,)


def test_the_command_makes_lists_and_revokes(owner, capsys):
    call_command("token", "create", "Nightly")
    secret = capsys.readouterr().out.strip()
    assert use(secret).json()["scope"] == "read-only"

    call_command("token", "revoke", use(secret).json()["id"])
    call_command("token", "list")

    (row,) = cast.rows_of(capsys.readouterr().out)
    assert (row["name"], row["owner"], row["state"]) == ("Nightly", owner.email, "revoked")
    assert use(secret).status_code == 401


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["create", "x"], "Give --owner, as one of: administrator@example.org, owner@example.org."),
        (["create", "x", "--owner", "owner@example.org", "--days", "0"], "1 to 3,650 days"),
        (["revoke", 10**18], "There is no token"),
    ],
)
def test_the_command_says_what_is_wrong(owner, words, message):
    cast.administrator()
    with pytest.raises(Refusal, match=message):
        call_command("token", *words)
