"""The server's part in never losing a draft."""

import json
import random

import pytest
from django.test import Client

from grading.models import Judgment
from grading.workspace import drafts
from tests import cast
from tests.cast import assignment_at, page, words
from tests.grading.workspace.grading_forms import (
    every_mark,
    fields_in,
    form_at,
    set_aside_at,
    task_with_rubric,
)

pytestmark = pytest.mark.django_db

SCRIPT = {"HX-Request": "true"}


@pytest.fixture
def study(tmp_path):
    return cast.running_study(tmp_path, [task_with_rubric()], rubric="scored")


@pytest.fixture
def client(study):
    return cast.grader(study)


@pytest.fixture
def url(client):
    return cast.next_pair(client)


def saved_at(url):
    return drafts.Draft.saved_in(assignment_at(url)).values


def sign_in(client, person):
    person.set_password("a long and odd password")
    person.save()
    token = page(client.get("/sign-in/")).select_one("[name=csrfmiddlewaretoken]")["value"]
    fields = {"username": person.email, "password": "a long and odd password"}
    assert client.post("/sign-in/", fields | {"csrfmiddlewaretoken": token}).status_code == 302


def test_two_tabs_with_no_scripts_keep_each_others_changes(client, url):
    first, second, *_ = every_mark(client, url)
    client.post(f"{url}draft/", form_at(client, url) | {"critique": "Old", first: "met"})
    stale = form_at(client, url)

    client.post(f"{url}draft/", stale | {"critique": "New", first: "not-met", "note-7": "A note"})
    client.post(f"{url}draft/", stale | {"verdict": "B", second: "met"})

    assert saved_at(url) == {
        "critique": "New",
        first: "not-met",
        "note-7": "A note",
        "verdict": "B",
        second: "met",
    }
    assert set_aside_at(client, url) == []


def test_a_stale_submit_shows_what_it_had_not_seen_before_it_counts(client, url):
    marks = every_mark(client, url)
    stale = form_at(client, url)
    client.post(f"{url}draft/", stale | {"note-7": "From the tablet"})

    refused = client.post(url, stale | marks | {"verdict": "A", "critique": "Why"})
    assert "Not submitted. Another tab" in words(refused)
    assert not Judgment.objects.exists()

    client.post(url, form_at(client, url))
    judgment = Judgment.objects.get()
    assert [note["text"] for note in judgment.notes] == ["From the tablet"]
    assert judgment.rubric_marks == [["met", "met"]] * 2


def test_a_note_changed_in_two_places_is_set_aside_until_it_is_deleted(client, url):
    client.post(f"{url}draft/", form_at(client, url) | {"note-7": "Old"})
    stale = form_at(client, url)
    client.post(f"{url}draft/", stale | {"note-7": "Two\r\nlines"})
    client.post(f"{url}draft/", stale | {"note-7": ""})
    assert (saved_at(url), set_aside_at(client, url)) == ({}, ["Two\nlines"])

    client.post(f"{url}draft/", form_at(client, url) | {"dismiss": "Two\r\nlines"})
    assert (saved_at(url), set_aside_at(client, url)) == ({}, [])


def test_whatever_three_tabs_do_a_text_goes_only_when_a_tab_that_saw_it_changes_it(url):
    draw, assignment = random.Random(4), assignment_at(url)
    tabs, wanted = [{}, {}, {}], set()
    for step in range(60):
        tab, name = draw.choice(tabs), draw.choice(["critique", "note-1", "note-2"])
        if draw.random() < 0.3:
            tab.clear()
            tab.update(saved_at(url))
        text = draw.choice(["", f"<{step}>", f"<{step}>"])
        wanted = (wanted - {tab.get(name)} | {text}) - {""}
        sent = {"partial": ""} if draw.random() < 0.5 else tab
        draft = drafts.Draft.from_post({**sent, name: text, "seen": json.dumps(tab)})
        saved = drafts.save_draft(assignment=assignment, draft=draft)
        tab[name] = text
        assert wanted <= {*saved_at(url).values(), *saved.displaced_critiques}


def test_a_page_that_is_behind_is_sent_the_draft(client, url):
    def save(**fields):
        return client.post(f"{url}draft/", fields | {"partial": ""}, headers=SCRIPT).json()

    assert "values" not in save(critique="One", revision=0)
    assert save(verdict="B", revision=0)["values"] == {"critique": "One", "verdict": "B"}
    assert "values" in client.post(f"{url}activity/", {"revision": 1}).json()
    assert "values" not in client.post(f"{url}activity/", {"revision": 2}).json()


@pytest.mark.parametrize("token_is_stale", [False, True])
def test_a_form_sent_while_signed_out_is_back_after_signing_in(study, client, url, token_is_stale):
    work = every_mark(client, url) | {"verdict": "B", "critique": "An hour", "note-1": "Row 4"}
    browser = Client(enforce_csrf_checks=token_is_stale)
    response = browser.post(url, form_at(client, url) | work)
    if token_is_stale:
        assert response.status_code == 403
        form = page(response).select_one("main form")
        response = browser.post(form["action"], fields_in(form, page(response)))
    assert response.status_code == 401
    assert [box.text for box in page(response).select("textarea")] == ["An hour", "Row 4"]
    assert saved_at(url) == {}

    sign_in(browser, client.person)

    assert "saved, but not submitted" in words(browser.get(url))
    assert saved_at(url) == work
    assert not Judgment.objects.exists()


def test_what_was_sent_while_signed_out_is_not_for_another_account(study, client, url):
    browser = Client()
    browser.post(url, {"critique": "Private"})
    sign_in(browser, cast.grader(study, "other").person)
    assert browser.get(url).status_code == 404
    assert "Private" not in words(browser.get(cast.next_pair(browser)))
    assert saved_at(url) == {}


def test_signing_in_again_leads_back_to_the_pair(url):
    for action in ("hand-back", "correct", "discard-correction", "guess"):
        response = Client().post(f"{url}{action}/", {"csrfmiddlewaretoken": "any"})
        assert response.url == f"/sign-in/?next={url}"


def test_odd_input_is_left_out_or_refused_and_the_draft_stays(client, url, monkeypatch):
    odd = {"x" * 65: "1", "a b": "1", "\x00": "1", "note-1": "a\x00b", "corrects": "²"}
    for seen in ("[1]", "{", '{"critique": 1, "note-1": "\\ud800"}', "[" * 100_000):
        client.post(f"{url}draft/", odd | {"seen": seen, "revision": "9" * 5000})
        assert saved_at(url) == {"note-1": "ab"}

    monkeypatch.setattr(drafts, "MOST_ANSWERS", 3)
    monkeypatch.setattr(drafts, "MOST_CHARACTERS", 20)
    many = client.post(f"{url}draft/", dict.fromkeys("abc", "1"), headers=SCRIPT)
    assert many.status_code == 413
    assert "at most 3 answers" in many.json()["error"]
    long = client.post(url, {"critique": "x" * 21})
    assert "at most 20 characters" in words(long)
    assert page(long).textarea.text == "x" * 21
    assert saved_at(url) == {"note-1": "ab"}
