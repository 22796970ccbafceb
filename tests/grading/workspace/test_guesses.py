import pytest

from grading.models import Guess, Judgment
from grading.studies.opening import lock_study
from tests import cast
from tests.cast import assignment_at, grade, page, words

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(tmp_path):
    return cast.running_study(tmp_path, [cast.task("a")], ask_guess=True, graders_per_comparison=4)


@pytest.fixture
def client(study):
    return cast.grader(study)


@pytest.fixture
def url(client):
    return cast.next_pair(client)


def guess(client, url, choice):
    return words(client.post(f"{url}guess/", {"guess": choice}, follow=True))


def test_the_guess_is_asked_only_after_the_verdict_and_makes_it_final(client, url):
    before = (client.get(url).content + client.get("/grade/").content).lower()
    assert not any(word in before for word in (b"guess", b"a person made", b"human"))
    assert "have not submitted" in guess(client, url, "A")

    asked = client.get(grade(client, url).url)
    assert "Your guess makes your verdict final" in words(asked)
    assert len(page(asked).select(".sides .pane")) == 2
    assert "Make your guess" in words(client.get("/grade/"))

    assert "Make your guess" not in guess(client, url, "B")
    assert "Your first guess stands" in guess(client, url, "A")
    shown = words(client.post(f"{url}correct/", follow=True))
    assert "You have made your guess, so your verdict is final. You guessed: B." in shown
    assert assignment_at(url).correcting == 0


def test_a_guess_is_stored_by_position_and_every_one_gets_the_same_reply(study):
    replies = set()
    for choice in ("A", "B", "none", "cannot-tell"):
        client = cast.grader(study, choice.lower())
        url = cast.next_pair(client)
        grade(client, url)
        response = client.post(f"{url}guess/", {"guess": choice}, follow=True)
        replies.add(page(response).main.get_text())
        position = dict(zip("AB", assignment_at(url).seat.display_order, strict=True)).get(choice)
        made = assignment_at(url).guess
        assert (made.answer, made.position) == (choice if position is None else "one", position)
    assert len(replies) == 1


def test_no_guess_is_taken_that_is_unknown_or_amid_a_correction_or_after_the_lock(
    study, client, url
):
    grade(client, url)
    for choice in ("", "C", "AB", "one", "\x00"):
        assert "Choose one of the answers" in guess(client, url, choice)
    client.post(f"{url}correct/")
    assert "Submit or discard your correction" in guess(client, url, "A")
    client.post(f"{url}discard-correction/")
    lock_study(study=study)
    shown = guess(client, url, "A")
    assert "takes no more guesses" in shown
    assert "Record my guess" not in shown
    assert "Make your guess" not in words(client.get("/grade/"))
    assert (Guess.objects.count(), Judgment.objects.count()) == (0, 1)


def test_a_study_that_does_not_ask_takes_no_guess(tmp_path):
    client = cast.grader(cast.running_study(tmp_path, [cast.task("a")]))
    url = cast.next_pair(client)
    grade(client, url)
    assert "asks for no guess" in guess(client, url, "A")
    assert not Guess.objects.exists()
