"""The tables of figures, against cases worked by hand."""

import json
from itertools import product

import pytest
from django.core.management import call_command

from blindgrade.errors import Refusal
from grading.models import Enrollment, Guess, Withheld
from grading.results.exports import TABLES, export_table
from grading.results.grades import grades_in
from grading.results.left_out import count_left_out
from grading.results.win_rates import Tally, records_of
from grading.studies.contents import contents_of
from grading.studies.exclusions import set_excluded
from grading.studies.opening import open_study
from tests import cast
from tests.cast import task, work_by
from tests.grading.results.judging import (
    bring_automated,
    bring_votes,
    comparisons_of,
    export,
    judge,
    position_of,
    seat,
    study_of,
    typed,
    want,
)

pytestmark = pytest.mark.django_db

WON, TIED, LOST = ({"x": x, "expert": expert} for x, expert in [(1, 2), (1, 1), (2, 1)])


def on(study, task_id):
    return comparisons_of(study, task_id)[0]


def test_tasks_are_grouped_by_the_baselines_files_and_the_experts_hours(tmp_path):
    tasks = [
        task("a", expert_hours=12, deliverable_files={"Sums.CSV": "1"}),
        task("b", expert_hours=2, deliverable_files={"a.csv": "2", "b.md": "b"}),
        task("c", expert_hours=1.9, deliverable_files={}, deliverable_text="In words."),
        task("missed", deliverable_files={"a.csv": "3"}),
    ]
    study = open_study(study=cast.draft_study(tmp_path, tasks, {"x": work_by("x", *"abc")}))
    for task_id, ranks in zip("abc", (WON, TIED, LOST), strict=True):
        judge(on(study, task_id), "grader", ranks)

    assert export(study, "win-rates", "file_type", "wins", "missing_tasks", by="file-type") == [
        ("csv", "1", "1"),
        ("several types", "0", "0"),
        ("text only", "0", "0"),
    ]
    assert export(study, "win-rates", "expert_hours", "win_or_tie_rate", by="hours") == [
        ("under 2 hours", "0.0"),
        ("2 to 4 hours", "1.0"),
        ("8 hours or more", "1.0"),
        ("", ""),
    ]
    assert export(study, "win-rates", "task_id", "win_rate", "note", by="task")[::3] == [
        ("a", "1.0", "An interval needs at least two tasks."),
        ("missed", "", "There are no grades yet."),
    ]


def test_what_is_missing_excluded_or_would_not_open_is_also_counted_as_lost(tmp_path):
    tasks = [task(name) for name in "abcd"] + [task("no-expert", deliverable_files={})]
    draft = cast.draft_study(tmp_path, tasks, {"x": work_by("x", *"abc")})
    for task_id, sample in [("a", 2), ("a", 3), ("d", 1), ("d", 2), ("no-expert", 1)]:
        want(draft, "x", task_id, sample)
    study = open_study(study=draft)
    for task_id in "abc":
        judge(on(study, task_id), "grader", WON)
    seat(on(study, "b"), "second", state="handed-back", exit_reason="wont-open")
    seat(on(study, "b"), "third", state="handed-back", exit_reason="not-my-field")
    set_excluded(study=study, packet=on(study, "c")[0].candidates.first().packet, excluded=True)

    (row,) = typed(study, "win-rates")
    assert (row["missing_samples"], row["wont_open_exits"], row["handed_back"]) == (4, 1, 2)
    assert row["win_rate"] == 1
    assert row["if_losses_win_rate"] == pytest.approx((1 / 3 + 1 / 2 + 0 + 0) / 4, abs=1e-6)
    shown = cast.page(cast.administrator().get(f"/studies/{study.pk}/results/"))
    assert "20.8%" in shown.select_one("#left-out").text


def test_a_loss_raises_no_bound_and_held_work_with_no_verdict_is_one(tmp_path):
    study = study_of(tmp_path, [task(name) for name in "abc"], {"x": 1})
    for task_id, name in product("ab", "12345"):
        judge(on(study, task_id), name, WON)
    seat(on(study, "a"), "6", state="handed-back", exit_reason="wont-open")
    (row,) = typed(study, "win-rates")
    assert row["if_losses_win_rate"] < row["win_rate"]
    assert row["if_losses_win_rate_low"] == row["win_rate_low"]

    for task_id in "bc":
        Withheld.objects.create(study=study, packet=on(study, task_id)[0].candidates.first().packet)
    assert typed(study, "win-rates", "held_comparisons", "if_losses_win_rate") == [
        (2, pytest.approx((5 / 6 + 1 + 0) / 3, abs=1e-6))
    ]


def test_graders_have_their_side_ties_agreement_and_time(tmp_path):
    study = study_of(tmp_path, [task("a"), task("b")], {"x": 1})
    judge(on(study, "a"), "one", WON, shown=["x", "expert"], seconds=60)
    judge(on(study, "b"), "one", LOST, shown=["expert", "x"], seconds=120)
    judge(on(study, "a"), "two", WON, shown=["expert", "x"], seconds=10)
    judge(on(study, "b"), "two", TIED, seconds=20)
    Enrollment.objects.filter(grader=judge(on(study, "a"), "out", LOST).grader).update(
        exclusion_reason="Too quick"
    )
    columns = ("side_bias", "tie_rate", "agreement", "active_seconds", "excluded")
    assert typed(study, "graders", *columns) == [
        (1, 0, 0.75, 180, False),
        (0.25, 0.5, 0.75, 30, False),
        (1, 0, 0, 0, True),
    ]
    assert typed(study, "agreement", "pairs", "exact", "graded") == [(2, 0.5, 0.75)]


def test_a_grader_who_always_picks_the_first_side_is_flagged(tmp_path):
    votes = [
        f"{n},{'x,y' if n % 2 else 'y,x'},model_{'a' if n % 2 or name == 'lefty' else 'b'},{name}"
        for n in range(40)
        for name in ("fair", "just", "lefty")
    ]
    study = bring_votes("votes", tmp_path, *votes, baseline_name="y")
    flags = dict(typed(study, "graders", "grader", "flags"))
    assert (flags["fair"], flags["just"], flags["lefty"].split("; ")[0]) == ("", "", "side")
    shown = cast.words(cast.administrator().get(f"/studies/{study.pk}/results/graders/"))
    assert "The side shown first wins 100% of the time." in shown
    assert "not blinded here" in shown
    assert typed(study, "ratings", "system", "flag", "blinded_here")[0] == ("x", "", False)


def test_guesses_are_tested_against_chance_and_split_the_rates(tmp_path):
    study = study_of(tmp_path, [task(name) for name in "abcde"], {"x": 1}, ask_guess=True)
    cases = [(LOST, "expert"), (TIED, "expert"), (WON, "x"), (WON, "none"), (LOST, "cannot-tell")]
    for task_id, (ranks, guess) in zip("abcde", cases, strict=True):
        meeting = on(study, task_id)
        named = {"answer": "one", "position": position_of(meeting, guess)} if guess in WON else {}
        given = judge(meeting, "grader", ranks).assignment
        Guess.objects.create(assignment=given, **{"answer": guess} | named)

    counts = ("guessed_right", "guessed_wrong", "said_none", "could_not_tell")
    rates = (f"when_{how}_win_rate" for how in ("right", "wrong", "unsure"))
    assert typed(study, "blinding", "system", *counts, "right_rate", "chance", *rates) == [
        (system, 2, 1, 1, 1, 0.666667, 0.5, 0, 1, 0.5) for system in ("", "x")
    ]


def test_having_few_graders_does_not_hide_that_they_could_tell(tmp_path):
    study = study_of(tmp_path, [task(str(n)) for n in range(12)], {"x": 1}, ask_guess=True)
    for number in range(12):
        meeting = on(study, str(number))
        for name in ("sharp", "fair"):
            named = position_of(meeting, "x" if name == "fair" and number < 5 else "expert")
            given = judge(meeting, name, LOST).assignment
            Guess.objects.create(assignment=given, answer="one", position=named)
    rate, low, p = typed(study, "blinding", "right_rate", "right_rate_low", "p")[0]
    assert (rate, low > 0.5, p < 0.05) == (0.791667, True, True)


def test_there_is_no_blinding_test_where_no_person_made_a_side(tmp_path):
    both = {system: work_by(system, "a") for system in "xy"}
    draft = cast.draft_study(
        tmp_path, [task("a", deliverable_files={})], both, baseline="y", ask_guess=True
    )
    study = open_study(study=draft)
    judge(on(study, "a"), "grader", {"x": 1, "y": 2})
    ((rate, note),) = typed(study, "blinding", "right_rate", "note")
    assert rate is None
    assert note.startswith("No deliverable in this study is known to be a person’s")


def test_rubric_scores_and_failures_follow_each_deliverable_of_a_ranking(tmp_path):
    rubric = json.dumps([{"score": points, "criterion": "An item"} for points in (3, 2, -5)])
    study = study_of(
        tmp_path,
        [task("a", rubric_json=rubric), task("b")],
        {"x": 1, "y": 1},
        design="ranking",
        rubric="scored",
        loss_reasons=("Accuracy", "Formatting"),
        ask_severity=True,
    )
    judge(
        on(study, "a"),
        "grader",
        {"expert": 1, "y": 2, "x": 3},
        reasons={"expert": [], "y": ["Formatting"], "x": ["Accuracy", "Formatting"]},
        severities={"expert": "", "y": "acceptable", "x": "catastrophic"},
        rubric_marks={
            "x": ["met", "cannot-judge", "met"],
            "y": ["cannot-judge", "cannot-judge", "not-met"],
            "expert": ["not-met", "met", "cannot-judge"],
        },
    )
    judge(
        on(study, "b"),
        "grader",
        {"expert": 1, "y": 1, "x": 2},
        reasons={"expert": [], "y": [], "x": ["Accuracy"]},
        severities={"expert": "", "y": "", "x": "bad"},
    )
    columns = ("system", "score", "unscorable", "items_not_judged", "fault_rate")
    assert typed(study, "rubric-scores", *columns) == [
        ("x", -0.666667, 0, 1, 1),
        ("y", None, 1, 2, 0),
        ("expert", 0.4, 0, 1, None),
    ]
    columns = ("system", "answer", "losses", "share_of_losses", "share_of_judgments")
    failures = typed(study, "failures", *columns)
    assert [row for row in failures if row[3]] == [
        ("x", "Accuracy", 2, 1, 1),
        ("x", "Formatting", 2, 0.5, 0.5),
        ("x", "bad", 2, 0.5, 0.5),
        ("x", "catastrophic", 2, 0.5, 0.5),
        ("y", "Formatting", 1, 1, 0.5),
        ("y", "acceptable", 1, 1, 0.5),
    ]
    assert typed(study, "failures", "system", "note")[-1] == ("expert", "It has not lost yet.")


def test_automated_judges_have_tables_of_their_own(tmp_path):
    study = study_of(tmp_path, [task("a"), task("b")], {"x": 1}, ask_severity=True)
    for task_id in "ab":
        judge(on(study, task_id), "grader", LOST)
    with pytest.raises(Refusal, match="has no automated judgments"):
        typed(study, "win-rates", automated=True)
    bring_automated(study, tmp_path, "a,x,expert,model_a,bot", "b,expert,x,model_a,bot")

    columns = ("grades", "win_rate", "automated", "blinded_here")
    assert typed(study, "win-rates", *columns) == [(2, 0, False, True)]
    assert typed(study, "win-rates", *columns, automated=True) == [(2, 0.5, True, False)]
    assert typed(study, "judgments", "grader", automated=True) == [("bot",)] * 2
    assert typed(study, "agreement", "graders", "pairs") == [("people", 0)]
    assert typed(study, "agreement", "graders", "exact", automated=True) == [("bot", 0.5)]
    assert set(typed(study, "failures", "share_of_judgments", "note", automated=True)) == {
        (None, "No judgment of it answers this yet.")
    }
    with pytest.raises(Refusal, match="about people only"):
        typed(study, "hours", automated=True)


def test_a_study_with_only_automated_votes_has_no_results_by_people(tmp_path):
    study = bring_votes("votes", tmp_path, "1,x,y,model_a,bot", baseline_name="y", automated=True)
    tables = {name: typed(study, name) for name in TABLES}
    assert tables["win-rates"] == tables["judgments"] == typed(study, "win-rates", by="task") == []
    assert typed(study, "agreement", "exact", "note", automated=True) == [
        (None, "No item has been scored by both groups yet.")
    ]


def test_the_first_releases_functions_give_the_same_figures(tmp_path):
    study = open_study(
        study=cast.draft_study(tmp_path, [task(name) for name in "abc"], {"x": work_by("x", *"ab")})
    )
    for task_id, ranks in zip("ab", (WON, LOST), strict=True):
        judge(on(study, task_id), "grader", ranks)
    contents = contents_of(study)
    grades = list(grades_in(study, contents.lineup))
    assert [records_of(contents, some)[0].rates.win.rate for some in (grades, grades[:1])] == [
        0.5,
        1,
    ]
    assert Tally.of(grades) == Tally(wins=1, ties=0, losses=1)
    (left_out,) = count_left_out(contents, lambda version: version.sector).values()
    assert (left_out.comparisons, left_out.missing_tasks) == (2, 1)


def test_too_little_data_gives_a_sentence_and_never_nan_or_an_interval_of_no_width(tmp_path):
    options = {"rubric": "scored", "ask_guess": True, "ask_severity": True}
    study = study_of(tmp_path, [task("a"), task("b")], {"x": 1, "y": 1}, **options)
    names = ("win-rates", "ratings", "differences", "agreement", "blinding", "rubric-scores")
    for task_id in (None, "a", "b"):
        if task_id:
            judge(on(study, task_id), "grader", TIED)
        for table in (*names, "failures", "graders"):
            rows = typed(study, table)
            assert rows or (table, task_id) == ("graders", None)
            for row in rows:
                ends = [(row[c], row[f"{c[:-4]}_high"]) for c in row if c.endswith("_low")]
                assert all(low < high for low, high in ends if None not in (low, high)), table
                assert row["note"].endswith(".") or None not in ends[0], table


def test_json_has_the_columns_and_values_of_the_csv(tmp_path):
    study = study_of(tmp_path, [task("=a")], {"x": 1})
    judge(on(study, "=a"), "grader", TIED)
    out = tmp_path / "table.JSON"
    call_command("export", "study", "judgments", "--out", out)
    (row,) = json.loads(out.read_bytes().decode())
    assert (row["task_id"], row["score"], row["excluded"], row["sample"]) == ("=a", 0.5, False, 1)
    for table in TABLES:
        header = next(export_table(study=study, table=table, actor=None)).strip().split(",")
        assert all(list(row) == header for row in typed(study, table))
    with pytest.raises(Refusal, match="Choose from: csv, json"):
        export_table(study=study, table="ratings", actor=None, format="xml")
