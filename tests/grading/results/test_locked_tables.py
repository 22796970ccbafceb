"""From the grading form to the tables, which nothing changes once the study is locked."""

import json

import pytest

from grading.models import Assignment
from grading.results.exports import TABLES, export_table
from grading.results.exports.catalogue import Shows
from grading.studies.opening import lock_study
from grading.studies.roster.leaving import erase
from tests import cast
from tests.cast import task, work_by
from tests.grading.results.judging import export

pytestmark = pytest.mark.django_db


def ranking_form(client, url, *best_first):
    form = {"critique": "In this order.", "note-n1": "In general.", "confidence": "high"}
    for rank, system in enumerate(best_first, 1):
        label = cast.side_of(system, client, url)
        form[f"rank-{label}"] = rank
        form[f"rubric-0-{label}"] = "met" if rank == 1 else "not-met"
    return form


def results_of(study):
    return {
        name: "".join(export_table(study=study, table=name, actor=None))
        for name, table in TABLES.items()
        if table.shows != Shows.PEOPLE
    }


def test_what_graders_send_is_exported_and_stays_the_same_after_the_lock(tmp_path):
    rubric = json.dumps([{"score": 2, "criterion": "Has a total"}])
    study = cast.running_study(
        tmp_path,
        [task(name, rubric_json=rubric) for name in "abcd"],
        {system: work_by(system, *"abcd") for system in "xy"},
        design="ranking",
        rubric="scored",
        ask_guess=True,
        ask_confidence=True,
    )
    client = cast.grader(study)
    guessed = cast.next_pair(client)
    client.post(guessed, ranking_form(client, guessed, "x", "y", "expert"))
    client.post(f"{guessed}correct/")
    client.post(guessed, ranking_form(client, guessed, "y", "expert", "x") | {"corrects": 1})
    client.post(f"{guessed}guess/", {"guess": cast.side_of("expert", client, guessed)})
    client.post(f"{cast.next_pair(client)}hand-back/", {"reason": "conflict", "details": "My ward"})
    unguessed = cast.next_pair(client)
    client.post(unguessed, ranking_form(client, unguessed, "y", "x", "expert"))
    other = cast.grader(study, "other")
    in_hand = cast.next_pair(other)
    late_form = ranking_form(other, in_hand, "x", "y", "expert")

    assert export(study, "corrections", "ranking") == [("x > y > expert",), ("y > expert > x",)]
    assert sorted(export(study, "rankings", "system", "rank", "rubric_points", "guessed")[:3]) == [
        ("expert", "2", "0.0", "true"),
        ("x", "3", "0.0", "false"),
        ("y", "1", "2.0", "false"),
    ]
    assert export(study, "win-rates", "system", "win_rate") == [("x", "0.5"), ("y", "1.0")]
    assert export(study, "notes", "text") == [("In general.",)] * 2
    assert export(study, "exits", "details") == [("My ward",)]

    # On the edge of a rounding, so that any more active time would show.
    Assignment.objects.update(active_seconds=10.499)
    study = lock_study(study=study)
    locked = results_of(study)
    client.post(f"{unguessed}activity/")
    client.post(f"{unguessed}guess/", {"guess": "A"})
    client.post(f"{unguessed}correct/")
    other.post(in_hand, late_form)
    other.post(f"{in_hand}hand-back/", {"reason": "not-my-field"})
    assert export(study, "hours", "email")[0] == ("grader@example.org",)
    erase(person=client.person, actor=None)

    assert results_of(study) == locked
    assert "@" not in "".join(locked.values())
    assert export(study, "hours", "email", "judgments")[0] == ("", "2")
