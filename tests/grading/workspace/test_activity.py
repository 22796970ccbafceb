"""Active time is what graders are paid for."""

from datetime import timedelta

import pytest
from django.utils import timezone

from grading.models import Assignment
from grading.studies.controls.pausing import pause_study
from grading.studies.opening import lock_study
from tests import cast
from tests.cast import assignment_at, grade, next_pair

pytestmark = pytest.mark.django_db


@pytest.fixture
def wait(monkeypatch):
    """Stops the clock, and moves it on by so many seconds."""
    now = [timezone.now() + timedelta(hours=1)]
    monkeypatch.setattr(timezone, "now", lambda: now[0])

    def move_on(seconds):
        now[0] += timedelta(seconds=seconds)

    return move_on


@pytest.fixture
def study(tmp_path):
    return cast.running_study(tmp_path, [cast.task("a"), cast.task("b")], lease_hours=3)


@pytest.fixture
def client(study):
    return cast.grader(study)


@pytest.fixture
def url(client, wait):
    url = next_pair(client)
    client.get(url)
    return url


def seconds():
    return sum(Assignment.objects.values_list("active_seconds", flat=True))


def test_each_sign_of_work_counts_and_a_long_silence_does_not(client, url, wait):
    signs = [
        lambda: client.post(f"{url}activity/"),
        lambda: client.post(f"{url}draft/", {"critique": "One"}),
        lambda: client.get(f"{url}A/1/"),
        lambda: client.get(url),
    ]
    for sign in signs:
        wait(120)
        sign()
    assert seconds() == 480
    wait(121)
    client.post(f"{url}activity/")
    wait(5)
    grade(client, url)
    assert seconds() == 485


def test_tabs_on_one_pair_or_on_two_count_each_second_once(client, url, wait):
    grade(client, url)
    client.post(f"{url}correct/")
    other = next_pair(client)
    for _ in range(3):
        for tab in (url, other, other):
            wait(10)
            client.post(f"{tab}activity/")
    assert [assignment_at(one).active_seconds for one in (url, other)] == [30, 60]


def test_rereading_a_verdict_adds_nothing_and_nor_does_anything_after_the_lock(
    study, client, url, wait
):
    grade(client, url)
    wait(30)
    client.get(url)
    client.post(f"{url}correct/")
    other = next_pair(client)
    lock_study(study=study)
    for tab in (url, other):
        wait(30)
        client.post(f"{tab}activity/")
        grade(client, tab)
    assert seconds() == 0


def test_activity_renews_the_studys_own_lease_even_while_it_is_paused(study, client, url, wait):
    pause_study(study=study)
    wait(9000)
    client.post(f"{url}activity/")
    assert assignment_at(url).lease_expires_at == timezone.now() + timedelta(hours=3)
    assert "held for you for another 3 h," in cast.words(client.get("/grade/"))
    wait(3 * 3600)
    assert "may go to someone else" in cast.words(client.get("/grade/"))
    assert grade(client, url).url == "/grade/"
