import pytest
from django.test import Client

from accounts.models import EvidenceChanged
from grading.models import Judgment
from grading.studies.opening import lock_study
from tests import cast
from tests.cast import assignment_at, grade, page, words

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(tmp_path):
    return cast.running_study(tmp_path, [cast.task("a")])


@pytest.fixture
def client(study):
    return cast.grader(study)


@pytest.fixture
def url(client):
    return cast.next_pair(client)


def save(client, url, **fields):
    return client.post(f"{url}draft/", fields, headers={"HX-Request": "true"})


def typed(response):
    form = page(response).select_one("#verdict")
    checked = form.select_one("input[checked]")
    return checked and checked["value"], form.textarea.text.removeprefix("\n")


@pytest.mark.parametrize(("verdict", "ranks"), [("A", [1, 2]), ("B", [2, 1]), ("tie", [1, 1])])
def test_a_judgment_holds_a_rank_for_each_candidate_and_the_order_shown(
    client, url, verdict, ranks
):
    assert grade(client, url, verdict, " Reasons. ").url == "/grade/"
    judgment = Judgment.objects.get()
    assert judgment.display_order == assignment_at(url).seat.display_order
    assert [judgment.ranks[position] for position in judgment.display_order] == ranks
    assert judgment.critique == "Reasons."


def test_a_double_submit_counts_once(client, url):
    assert [grade(client, url).url for _ in range(2)] == ["/grade/", "/grade/"]
    assert Judgment.objects.count() == 1


def test_a_second_and_different_submit_changes_nothing_but_its_text_is_kept(client, url):
    grade(client, url, "A", "First thoughts")
    shown = words(client.get(grade(client, url, "B", "Second thoughts").url))
    assert Judgment.objects.get().critique == "First thoughts"
    assert "Your first verdict stands" in shown
    assert "Second thoughts" in shown


@pytest.mark.parametrize(
    ("verdict", "critique", "cause"),
    [
        ("A", " \n ", "Write a critique"),
        ("", "An hour of notes", "Choose whether A is better"),
        ("C", "An hour of notes", "Choose whether A is better"),
        ("B", "x" * 30_001, "Your critique has 30,001 characters. Shorten it to 30,000."),
    ],
    ids=["no critique", "no verdict", "unknown verdict", "too long"],
)
def test_an_incomplete_submit_is_refused_and_nothing_is_lost(client, url, verdict, critique, cause):
    response = grade(client, url, verdict, critique)
    assert cause in words(response)
    assert not Judgment.objects.exists()
    expected = (verdict if verdict in ("A", "B") else None, critique)
    assert typed(response) == typed(client.get(url)) == expected


def test_a_draft_comes_back_as_it_was_typed(client, url):
    text = "\n</textarea><script>alert(1)</script>\n\n  naïve 日本語 🙂"
    assert save(client, url, verdict="tie", critique=text, revision="0").json()["revision"] == 1
    assert typed(client.get(url)) == ("tie", text)


def test_a_draft_saves_without_scripts(client, url):
    response = client.post(f"{url}draft/", {"critique": "One\r\nTwo\x00"}, follow=True)
    assert typed(response) == (None, "One\nTwo")


def test_a_stale_tab_cannot_wipe_out_what_another_saved(client, url):
    save(client, url, critique="An hour of notes", revision="0")
    save(client, url, critique="x", revision="0")
    response = client.get(url)
    assert typed(response) == (None, "x")
    assert "Text saved from another tab or device An hour of notes" in words(response)


def test_deleting_text_in_the_same_tab_is_no_conflict(client, url):
    save(client, url, critique="A false start", revision="0")
    save(client, url, critique="Better", revision="1")
    assert "A false start" not in words(client.get(url))


def test_a_save_after_signing_out_is_reported_and_not_redirected(client, url):
    client.logout()
    assert save(client, url, critique="Notes").status_code == 401


def test_a_form_sent_after_signing_out_hands_the_critique_back(client, url):
    client.logout()
    response = grade(client, url, critique="An hour of notes")
    assert (response.status_code, page(response).textarea.text) == (401, "An hour of notes")


def test_a_stale_form_hands_the_critique_back(client, url):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(client.person)
    response = grade(strict, url, critique="An hour of notes")
    assert (response.status_code, page(response).textarea.text) == (403, "An hour of notes")


def test_a_submit_after_the_lock_is_refused_and_kept(study, client, url):
    lock_study(study=study)
    shown = words(grade(client, url, critique="An hour of notes"))
    assert "This study has closed" in shown
    assert "An hour of notes" in shown
    assert not Judgment.objects.exists()


def test_a_judgment_is_never_updated(client, url):
    grade(client, url)
    with pytest.raises(EvidenceChanged):
        Judgment.objects.get().save()
    with pytest.raises(EvidenceChanged):
        Judgment.objects.update(critique="")
