"""Excluding work that graders have in hand, or have graded."""

import pytest

from grading.models import Judgment
from grading.studies.blinding.choices import Choice, choose
from grading.studies.blinding.report import report_of
from grading.studies.contents import contents_of
from grading.studies.overview import overview_of
from grading.workspace.submitting import WITHDRAWN
from tests import cast
from tests.cast import assignment_at, grade, grader, next_pair, page, task, words
from tests.grading.results.test_exports import pick, vote
from tests.grading.workspace.test_leases import expire

pytestmark = pytest.mark.django_db


def study_of(tmp_path, ids, **options):
    tasks = [task(one) for one in ids]
    return cast.running_study(tmp_path, tasks, graders_per_comparison=1, **options)


def decide(study, choice, *task_ids):
    rows = report_of(contents_of(study)).select(system="model")
    ids = [row.id for row in rows if row.task_id in task_ids]
    choose(study=study, deliverable_ids=ids, choice=choice)


def task_at(url):
    return assignment_at(url).comparison.version.task.external_id


def test_the_holder_is_told_keeps_the_draft_and_gets_another_pair(tmp_path):
    study = study_of(tmp_path, "ab")
    client = grader(study)
    url = next_pair(client)
    decide(study, Choice.EXCLUDE, task_at(url))

    assert client.post(f"{url}activity/").json()["closed"] == WITHDRAWN
    saved = client.post(f"{url}draft/", {"critique": "Half done"}, headers={"HX-Request": "true"})
    assert saved.json()["closed"] == WITHDRAWN
    shown, home = client.get(url), client.get("/grade/")
    assert f"{WITHDRAWN} Your draft is kept, but does not count. Half done" in words(shown)
    assert not page(shown).select("textarea")
    assert "Your last pair has been withdrawn" in words(home)
    assert "1 pair is open to you" in words(home)
    assert page(home).find("a", href=f"{url}#verdict")
    assert overview_of(study).in_hand == 0

    other = next_pair(client)
    assert other not in (url, None)
    assert "Your last pair was withdrawn. This is another one." in words(client.get(other))
    assert "withdrawn" not in words(client.get("/grade/"))


def test_undoing_gives_the_pair_back_after_the_one_now_in_hand(tmp_path):
    study = study_of(tmp_path, "ab")
    client = grader(study)
    url = next_pair(client)
    client.post(f"{url}draft/", {"critique": "Half done"})
    decide(study, Choice.EXCLUDE, task_at(url))
    other = next_pair(client)
    decide(study, Choice.UNDO, task_at(url))
    assert next_pair(client) == other
    grade(client, other)
    assert next_pair(client) == url
    assert page(client.get(url)).textarea.text.strip() == "Half done"


def test_a_submit_in_flight_is_recorded_and_counts_only_if_the_exclusion_is_undone(tmp_path):
    study = study_of(tmp_path, "ab")
    client = grader(study)
    url = next_pair(client)
    decide(study, Choice.EXCLUDE, task_at(url))
    assert page(grade(client, url, verdict="")).textarea.text.strip() == "It is clearer."
    grade(client, url)
    assert Judgment.objects.get().critique == "It is clearer."

    def progress():
        overview = overview_of(study)
        listed = page(cast.administrator().get("/studies/")).progress.parent.text.strip()
        return f"{overview.judgments} of {overview.judgments_wanted}", listed

    assert progress() == ("0 of 1", "0 of 1")
    decide(study, Choice.UNDO, task_at(url))
    assert progress() == ("1 of 2", "1 of 2")


def test_an_overdue_pair_that_is_withdrawn_goes_to_nobody(tmp_path):
    study = study_of(tmp_path, "a")
    expire(next_pair(grader(study)))
    decide(study, Choice.EXCLUDE, "a")
    other = grader(study, "other")
    assert next_pair(other) is None
    assert "Nothing is left to grade" in words(other.get("/grade/"))


@pytest.mark.parametrize("choice", [Choice.EXCLUDE, Choice.UNDO])
def test_a_lapsed_pair_that_is_now_kept_back_resumes_only_for_a_written_verdict(tmp_path, choice):
    work = [{"task_id": "a", "deliverable_files": {"a.md": "As an AI, I agree."}}]
    study = study_of(tmp_path, "a", submissions={"model": work}, hold_flagged=True)
    decide(study, Choice.ACCEPT, "a")
    slow, other = grader(study, "slow"), grader(study, "other")
    url = next_pair(slow)
    expire(url)
    other.post(f"{next_pair(other)}hand-back/", {"reason": "not-my-field"})
    decide(study, choice, "a")
    assert not page(slow.get(url)).select("textarea")
    assert next_pair(slow) is None
    grade(slow, url)
    assert Judgment.objects.get().assignment == assignment_at(url)


def test_excluding_the_losses_shows_beside_the_rate_that_it_flatters(tmp_path):
    study = study_of(tmp_path, "abcd")
    vote(grader(study), {"a": "win", "b": "tie", "c": "loss", "d": "loss"})
    (before,) = cast.download(study, "win-rates")
    decide(study, Choice.EXCLUDE, *"bcd")

    (row,) = cast.download(study, "win-rates")
    outcomes = [f"excluded_{name}" for name in ("grades", "wins", "ties", "losses")]
    assert pick(row, "win_rate", *outcomes) == ["1.0", "3", "0", "1", "2"]
    rates = list(row)[7:13]
    with_excluded = [f"with_excluded_{name}" for name in rates]
    assert pick(row, *with_excluded) == pick(before, *with_excluded) == pick(before, *rates)

    decide(study, Choice.EXCLUDE, "a")
    shown = page(cast.administrator().get(f"/studies/{study.pk}/results/"))
    cells = [next(cell.stripped_strings) for cell in shown.select("#with-excluded tbody td")]
    assert cells == ["model", "1 · 1 · 2", "25.0%", "50.0%"]
