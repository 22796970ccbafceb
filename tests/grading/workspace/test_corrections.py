import threading

import pytest
from django.db import connection

from accounts.models import AuditEvent
from grading.models import Enrollment, Judgment
from grading.studies.controls.excluding import exclude_grader
from grading.studies.opening import lock_study
from grading.workspace.eligibility import BARRED
from tasks.models import Conflict
from tests import cast
from tests.cast import assignment_at, grade, words
from tests.grading.workspace.grading_forms import form_at, set_aside_at

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(tmp_path):
    return cast.running_study(tmp_path, [cast.task("a"), cast.task("b")])


@pytest.fixture
def client(study):
    return cast.grader(study)


@pytest.fixture
def url(client):
    """A correction that has just begun."""
    url = cast.next_pair(client)
    client.post(url, {"verdict": "A", "critique": "First", "note-1": "A note"})
    client.post(f"{url}correct/")
    return url


def critiques():
    return list(Judgment.objects.order_by("pk").values_list("critique", flat=True))


def test_a_correction_supersedes_the_judgment_once_and_is_audited_without_the_verdict(
    study, client, url
):
    form = form_at(client, url)
    assert (form["verdict"], form["critique"], form["note-1"]) == ("A", "First", "A note")
    changed = form | {"verdict": "B", "critique": "Second"}

    assert [client.post(url, changed).url for _ in range(2)] == ["/grade/", "/grade/"]

    first, second = Judgment.objects.order_by("pk")
    assert (second.supersedes, second.notes) == (first, first.notes)
    assert second.ranks == first.ranks[::-1]
    assert list(Judgment.standing()) == [second]
    assert set_aside_at(client, url) == []
    event = AuditEvent.objects.get(action="judgment.corrected")
    assert event.actor == client.person
    assert event.details == {"study": study.pk, "assignment": first.assignment_id, "version": 2}


def test_an_unchanged_correction_makes_no_row(client, url):
    client.post(url, form_at(client, url) | {"critique": " First\r\n"})
    assert (critiques(), assignment_at(url).correcting) == (["First"], 0)
    assert not AuditEvent.objects.filter(action="judgment.corrected").exists()


def test_a_page_from_before_neither_corrects_nor_touches_the_correction(client, url):
    earlier = form_at(client, url)
    client.post(url, earlier | {"critique": "Second"})
    client.post(f"{url}correct/")
    client.post(f"{url}draft/", form_at(client, url) | {"critique": "Third"})

    client.post(f"{url}correct/")
    grade(client, url, "B", "A plain submit")
    client.post(url, earlier | {"verdict": "tie", "critique": "An old correction"})

    form = form_at(client, url)
    assert (form["verdict"], form["critique"]) == ("A", "Third")
    assert critiques() == ["First", "Second"]
    assert set_aside_at(client, url) == ["A plain submit", "An old correction"]


def test_a_correction_is_discarded_only_by_a_page_that_has_seen_it(client, url):
    stale = form_at(client, url)
    refused = client.post(url, stale | {"critique": "", "note-2": "More"})
    assert "Write a critique" in words(refused)
    assert "You began a correction" in words(client.get("/grade/"))

    assert "not discarded" in words(client.post(f"{url}discard-correction/", stale, follow=True))
    shown = words(client.post(f"{url}discard-correction/", form_at(client, url), follow=True))

    assert "Correct my verdict" in shown
    assert "More" not in shown
    assert critiques() == ["First"]


@pytest.mark.parametrize("ending", ["lock", "exclusion", "conflict"])
def test_verdicts_and_corrections_that_come_too_late_are_refused_and_kept(
    study, client, url, ending
):
    form, in_hand = form_at(client, url), cast.next_pair(client)
    if ending == "lock":
        lock_study(study=study)
    elif ending == "exclusion":
        exclude_grader(enrollment=Enrollment.objects.get(), reason="Too quick")
    else:
        for one in (url, in_hand):
            task = assignment_at(one).comparison.version.task
            Conflict.objects.create(person=client.person, task=task)

    late = form | {"critique": "Too late"}
    for response in (client.post(url, late), grade(client, in_hand, "A", "Too late")):
        shown = words(response)
        assert ("This study has closed" if ending == "lock" else BARRED) in shown
        assert "Too late" in shown
        assert "Correct my verdict" not in shown
        assert "Too quick" not in shown
    assert critiques() == ["First"]
    assert "See or correct" not in words(client.get("/grade/"))


def test_there_is_nothing_to_correct_before_a_verdict(client):
    url = cast.next_pair(client)
    assert "have not submitted" in words(client.post(f"{url}correct/", follow=True))
    posted = {"verdict": "A", "critique": "Why", "corrects": "1"}
    assert "have not submitted" in words(client.post(url, posted))
    assert critiques() == []


@pytest.mark.django_db(transaction=True)
def test_a_submit_and_a_correction_that_race_the_lock_count_or_are_refused(study, client, url):
    other = cast.grader(study, "other")
    form, pair = form_at(client, url) | {"critique": "Second"}, cast.next_pair(other)
    start, outcomes = threading.Barrier(3), {}

    def run(name, step):
        start.wait()
        outcomes[name] = step()
        connection.close()

    steps = {
        "Second": lambda: client.post(url, form),
        "Other": lambda: grade(other, pair, critique="Other"),
        "lock": lambda: lock_study(study=study),
    }
    threads = [threading.Thread(target=run, args=step) for step in steps.items()]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert outcomes.keys() == steps.keys()
    study.refresh_from_db()
    assert not Judgment.objects.filter(created_at__gt=study.locked_at).exists()
    for critique in ("Second", "Other"):
        response = outcomes[critique]
        assert (critique in critiques()) == (response.status_code == 302)
        assert critique in critiques() or "This study has closed" in words(response)
