from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client, RequestFactory

from accounts.models import Attempt, Role
from accounts.visitors import network_of
from tests import cast
from tests.cast import words

pytestmark = pytest.mark.django_db

RIGHT = "a long and odd password"


def account(name="nurse"):
    person = cast.person_for(email=f"{name}@example.org", role=Role.GRADER)
    person.set_password(RIGHT)
    person.save()
    return person


def sign_in(name="nurse", password="wrong", *, client=None, address="192.0.2.1"):
    fields = {"username": f"{name}@example.org", "password": password}
    return (client or Client()).post("/sign-in/", fields, REMOTE_ADDR=address)


def let_pass(minutes):
    Attempt.objects.update(created_at=F("created_at") - timedelta(minutes=minutes))


@pytest.mark.parametrize("name", ["nurse", "nobody"])
def test_five_wrong_passwords_mean_a_wait_whether_or_not_the_account_exists(name):
    account()
    assert [sign_in(name).status_code for _ in range(5)] == [200] * 5
    let_pass(11)
    response = sign_in(name.upper(), RIGHT)
    assert (response.status_code, "Try again in 4 minutes" in words(response)) == (429, True)
    assert 0 < int(response["Retry-After"]) <= 240
    let_pass(4)  # the refused try did not lengthen the wait
    assert sign_in(name, RIGHT).status_code == (302 if name == "nurse" else 200)


def test_guesses_from_elsewhere_leave_a_session_and_a_known_browser_alone():
    account()
    own = Client()
    sign_in(password=RIGHT, client=own)
    statuses = [sign_in(address=f"198.51.100.{n}").status_code for n in range(21)]
    assert statuses == [200] * 20 + [429]
    assert sign_in(password=RIGHT).status_code == 429
    assert own.get("/grade/").status_code == 200
    own.post("/sign-out/")
    assert sign_in(password=RIGHT, client=own).status_code == 302
    assert sign_in(address="198.51.100.99").status_code == 429
    own.post("/sign-out/")
    assert [sign_in(client=own).status_code for _ in range(11)] == [200] * 10 + [429]


def test_a_browser_is_known_only_to_its_own_account():
    account(), account("other")
    client = Client()
    sign_in("other", RIGHT, client=client)
    client.post("/sign-out/")
    assert [sign_in(client=client).status_code for _ in range(6)][-1] == 429


def test_an_address_that_many_share_slows_guessing_and_locks_nobody_else_out():
    account()
    for number in range(30):
        sign_in(f"guess-{number}")
    assert [sign_in("another").status_code for _ in range(2)] == [200, 429]
    assert sign_in("another", address="192.0.2.2").status_code == 200
    assert sign_in(password=RIGHT).status_code == 302


def test_signing_in_forgives_ones_own_slips():
    account()
    for _ in range(2):
        assert [sign_in().status_code for _ in range(4)] == [200] * 4
        assert sign_in(password=RIGHT).status_code == 302


def test_an_administrator_sees_who_is_locked_out_and_lets_them_in():
    person, administrator = account(), cast.administrator()
    for _ in range(5):
        sign_in()
    assert "locked out" in words(administrator.get("/people/"))
    assert "nurse" not in str(list(Attempt.objects.values()))
    administrator.post(f"/people/{person.pk}/unlock/")
    assert "locked out" not in words(administrator.get("/people/"))
    assert sign_in(password=RIGHT).status_code == 302


@pytest.mark.django_db(transaction=True)
def test_tries_made_at_once_do_not_slip_past_the_limit():
    def attempt(_):
        try:
            return sign_in().status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(attempt, range(16)))
    assert set(statuses) <= {200, 429}
    assert statuses.count(200) == Attempt.objects.count() <= 5


@pytest.mark.parametrize(
    ("proxies", "header", "network"),
    [
        (0, "203.0.113.9", "127.0.0.1"),
        (1, "203.0.113.9, 192.0.2.7", "192.0.2.7"),
        (2, "203.0.113.9, 192.0.2.7:5120, 192.0.2.200", "192.0.2.7"),
        (1, "[2001:db8::1:2]:443", "2001:db8::/64"),
        (1, "::ffff:192.0.2.7", "192.0.2.7"),
        (1, "", "127.0.0.1"),
        (1, "unknown", ""),
    ],
)
def test_only_what_a_trusted_proxy_says_of_the_address_counts(settings, proxies, header, network):
    settings.BLINDGRADE_PROXIES = proxies
    assert network_of(RequestFactory().get("/", HTTP_X_FORWARDED_FOR=header)) == network
