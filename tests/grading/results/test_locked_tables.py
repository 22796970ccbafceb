"""From the grading form to the tables, which nothing changes once the study is locked."""

import json
from itertools import product

import pytest

from grading.models import Assignment, Study
from grading.results.exports import TABLES, export_sheet
from grading.results.exports.catalogue import Shows
from grading.results.exports.formats import csv_lines
from grading.results.groups import BREAKDOWNS
from grading.results.loading import Results
from grading.studies.controls.excluding import exclude_grader
from grading.studies.drafting import create_study
from grading.studies.opening import lock_study, open_study
from grading.studies.roster.leaving import erase
from grading.studies.votes import import_judgments
from tasks.sources.models import Origin
from tests import cast
from tests.cast import task, work_by
from tests.grading.results.judging import (
    bring_automated,
    bring_votes,
    comparisons_of,
    export,
    judge,
    typed,
    want,
)
from tests.grading.results.publishing import published

pytestmark = pytest.mark.django_db


def ranking_form(client, url, *best_first):
    form = {"critique": "In this order.", "note-n1": "In general.", "confidence": "high"}
    for rank, system in enumerate(best_first, 1):
        label = cast.side_of(system, client, url)
        form[f"rank-{label}"] = rank
        form[f"rubric-0-{label}"] = "met" if rank == 1 else "not-met"
    return form


def results_of(study):
    results = Results(study)
    return {
        (name, by): "".join(csv_lines(export_sheet(results, table=name, by=by, actor=None)))
        for name, table in TABLES.items()
        if table.shows != Shows.PEOPLE
        for by in ("", *(BREAKDOWNS if table.can_be_grouped else ()))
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


def test_nothing_that_happens_later_changes_a_locked_studys_tables(tmp_path):
    tasks = [task(name, expert_hours=3) for name in "abc"]
    draft = cast.draft_study(tmp_path, tasks, {"x": work_by("x", "a", "b")}, ask_guess=True)
    run = want(draft, "x", "c", 1)
    study = open_study(study=draft)
    for task_id, name in product("ab", ("kept", "out")):
        last = judge(comparisons_of(study, task_id)[0], name, {"x": 1, "expert": 2}, seconds=60)
    exclude_grader(enrollment=study.enrollments.get(grader=last.grader), reason="Too quick")
    study = lock_study(study=study)
    locked = results_of(study)
    assert export(study, "win-rates", "missing_samples", "excluded_wins") == [("1", "2")]

    erase(person=last.grader.person, actor=None)
    bring_automated(study, tmp_path, "a,x,expert,tie,bot")
    changes = {"expert_hours": 9, "prompt": "Anew.", "deliverable_files": {"new.csv": "1"}}
    changed = [task(name, cast.LAWYERS, **changes) for name in "abcd"]
    again = {system: work_by(system, *"abcd") for system in "xy"}
    cast.import_set(tmp_path / "again", changed, again, name=study.task_set.name)
    want(study, "x", "a", 2)
    run.origin = Origin.objects.get(system=run.system, version__task__external_id="c")
    run.save()
    other = open_study(study=create_study(name="other", task_set=study.task_set))
    judge(comparisons_of(other, "a")[0], "kept", {"x": 2, "expert": 1})

    assert results_of(Study.objects.get(pk=study.pk)) == locked


def test_automated_votes_on_new_tasks_change_no_table_of_an_imported_study(tmp_path):
    votes = ("1,x,y,model_a,ann", "2,z,y,tie,ann", "2,y,z,model_a,bob")
    study = lock_study(study=bring_votes("votes", tmp_path, *votes, baseline_name="y"))
    locked = results_of(study), published(study, "workbook")
    path = tmp_path / "automated.csv"
    path.write_text("task_id,model_a,model_b,winner,judge,sector\n0,x,z,a,bot,Law\n1,y,x,tie,bot,")
    import_judgments(path=path, study_name="votes", automated=True)
    assert (results_of(study), published(study, "workbook")) == locked
    assert typed(study, "ratings", "grades", automated=True) != typed(study, "ratings", "grades")
