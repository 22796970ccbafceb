"""The tidy tables, cell by cell."""

import json
import re
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent
from grading.models import Enrollment, Guess, PracticeAttempt, PracticePair, Study
from grading.results.exports import TABLES
from tasks.sources.parts.splitting import draw_parts
from tests import cast
from tests.cast import task
from tests.grading.results.judging import (
    comparisons_of,
    enrolled,
    export,
    judge,
    position_of,
    seat,
    study_of,
    viewer,
)

pytestmark = pytest.mark.django_db

RUBRIC = [
    {"score": 3, "criterion": "=Has a total", "rubric_item_id": "r1"},
    {"score": 2, "criterion": "Names the file", "rubric_item_id": "r2"},
    {"score": -5, "criterion": "Invents a dose", "rubric_item_id": "r3"},
]
MARKS = {
    "x": ["met", "cannot-judge", "met"],
    "y": ["not-met", "met", "not-met"],
    "expert": ["met", "met", "not-met"],
}


@pytest.fixture
def study(tmp_path):
    tasks = [task("a", rubric_json=json.dumps(RUBRIC)), task("b")]
    return study_of(tmp_path, tasks, {"x": 1, "y": 1}, design="ranking", rubric="scored")


@pytest.fixture
def meeting(study):
    return comparisons_of(study, "a")[0]


def judge_fully(meeting, name="grader"):
    """Shown as y, expert, x. It is corrected once, and then x is taken for a person's work."""
    first = judge(
        meeting,
        name,
        {"y": 1, "expert": 1, "x": 2},
        shown=["y", "expert", "x"],
        seconds=89.6,
        critique="At first sight.",
        rubric_marks=dict.fromkeys(MARKS, MARKS["y"]),
    )
    notes = [
        (position_of(meeting, "x"), "C-1.xlsx", "Budget!C14", "=Wrong sum"),
        (None, "chart.pdf", "page 2", "The dose is here"),
        (None, "", "", "-In general"),
    ]
    second = judge(
        meeting,
        name,
        {"expert": 1, "y": 2, "x": 3},
        supersedes=first,
        notes=[dict(zip(("position", "file", "place", "text"), n, strict=True)) for n in notes],
        confidence="high",
        specification="under-specified",
        reasons={"expert": [], "y": ["Formatting"], "x": ["Accuracy", "Formatting"]},
        severities={"expert": "", "y": "acceptable", "x": "catastrophic"},
        rubric_marks=MARKS,
    )
    Guess.objects.create(
        assignment=first.assignment, answer="one", position=position_of(meeting, "x")
    )
    return second


def test_judgments_carry_the_answers_that_bear_on_each_pair(study, meeting):
    judge_fully(meeting)
    assert export(
        study, "judgments", "system", "baseline", "reasons", "severity", "guess_named"
    ) == [
        ("x", "y", "Accuracy; Formatting", "catastrophic", "system"),
        ("x", "expert", "Accuracy; Formatting", "catastrophic", "system"),
        ("y", "expert", "Formatting", "acceptable", "other"),
    ]
    columns = ("confidence", "specification", "guess", "active_seconds", "deliverables", "notes")
    notes = (
        "C, C-1.xlsx, Budget!C14: =Wrong sum\n"
        "reference, chart.pdf, page 2: The dose is here\n"
        "-In general"
    )
    assert set(export(study, "judgments", *columns)) == {
        ("high", "under-specified", "C", "90", "3", notes)
    }


@pytest.mark.parametrize(
    ("answer", "guess", "named", "guessed"),
    [
        ("one", "A", "baseline", ["true", "false", "false"]),
        ("none", "none", "", ["false"] * 3),
        ("cannot-tell", "cannot-tell", "", [""] * 3),
    ],
)
def test_each_kind_of_guess(study, meeting, answer, guess, named, guessed):
    given = judge(meeting, "grader", {"expert": 1, "x": 1, "y": 2}).assignment
    position = position_of(meeting, "expert") if answer == "one" else None
    Guess.objects.create(assignment=given, answer=answer, position=position)
    assert export(study, "judgments", "guess", "guess_named")[-1] == (guess, named)
    assert export(study, "rankings", "guessed", "rank") == [*zip(guessed, "113", strict=True)]


def test_rankings_and_rubric_marks_agree_on_the_points(study, meeting):
    judge_fully(meeting)
    judge(comparisons_of(study, "b")[0], "grader", {"expert": 1, "x": 1, "y": 1})
    points = ("rubric_points", "rubric_points_possible", "rubric_items_not_judged")
    assert export(study, "rankings", "label", "system", "rank", "severity", *points)[:4] == [
        ("A", "y", "2", "acceptable", "2.0", "5.0", "0"),
        ("B", "expert", "1", "", "5.0", "5.0", "0"),
        ("C", "x", "3", "catastrophic", "-2.0", "3.0", "1"),
        ("A", "expert", "1", "", "", "", ""),
    ]
    columns = ("system", "item", "item_id", "criterion", "item_points", "mark", "points")
    marks = export(study, "rubric-marks", *columns)
    assert marks[0] == ("y", "1", "r1", "'=Has a total", "3.0", "not-met", "0.0")
    assert marks[7:] == [
        ("x", "2", "r2", "Names the file", "2.0", "cannot-judge", ""),
        ("x", "3", "r3", "Invents a dose", "-5.0", "met", "-5.0"),
    ]


def test_notes_say_whose_file_they_are_on_and_are_text_in_excel(study, meeting):
    judge_fully(meeting)
    assert export(study, "notes", "label", "system", "file", "place", "text") == [
        ("C", "x", "C-1.xlsx", "Budget!C14", "'=Wrong sum"),
        ("reference", "", "chart.pdf", "page 2", "The dose is here"),
        ("", "", "", "", "'-In general"),
    ]


def test_notes_too_long_for_one_cell_are_cut_there_and_whole_in_their_own_table(study, meeting):
    note = {"position": None, "file": "", "place": "", "text": "=" + "🙂" * 2000}
    judge(meeting, "grader", {"expert": 1, "x": 1, "y": 1}, notes=[note] * 10)
    cell = export(study, "judgments")[0]["notes"]
    assert 32_765 <= len(cell.encode("utf-16-le")) // 2 <= 32_767
    assert cell.endswith("see the table notes]")
    assert export(study, "notes", "text") == [("'" + note["text"],)] * 10


def test_corrections_hold_every_version_under_the_id_that_stands(study, meeting):
    standing = str(judge_fully(meeting).pk)
    judge(meeting, "steady", {"expert": 1, "x": 1, "y": 1})
    columns = ("judgment_id", "version", "stands", "ranking", "ranking_as_shown", "critique")
    assert export(study, "corrections", *columns) == [
        (standing, "1", "false", "y = expert > x", "A = B > C", "At first sight."),
        (standing, "2", "true", "expert > y > x", "B > A > C", "Clearer."),
    ]
    assert export(study, "corrections", "severity", "rubric_points") == [
        ("", "A: 2 of 5\nB: 2 of 5\nC: 2 of 5"),
        ("A: acceptable\nC: catastrophic", "A: 2 of 5\nB: 5 of 5\nC: -2 of 3"),
    ]


def test_exits_say_what_was_shown_and_only_administrators_read_the_details(study, meeting):
    why = {"exit_reason": "conflict", "exit_details": "@my ward"}
    seat(meeting, "grader", shown=["y", "x", "expert"], state="handed-back", **why)
    seat(meeting, "slow", state="lapsed")
    shown = "A: y, sample 1\nB: x, sample 1\nC: expert, sample 1"
    assert export(study, "exits", "task_id", "reason", "details", "shown") == [
        ("a", "conflict", "'@my ward", shown)
    ]
    (row,) = cast.rows_of(
        cast.body(viewer().get(f"/studies/{study.pk}/results/exits.csv")).decode()
    )
    assert (row["reason"], row["details"]) == ("conflict", "")


def test_hours_count_all_the_time_that_is_owed_once(study, meeting):
    def on(day):
        return datetime(2026, 3, day, tzinfo=UTC)

    ranks = {"expert": 1, "x": 1, "y": 1}
    judged = judge(meeting, "busy", ranks, seconds=3600)
    judge(meeting, "busy", ranks, supersedes=judged)
    type(judged.assignment).objects.update(started_at=on(3), last_active_at=on(4))
    times = {"started_at": on(5), "last_active_at": on(6)}
    other = comparisons_of(study, "b")[0]
    seat(other, "busy", state="handed-back", active_seconds=900, **times)
    seat(other, "gone", state="lapsed", active_seconds=180, **times)
    seat(meeting, "gone", state="active", active_seconds=180, **times)
    packet = meeting[0].references
    pair = PracticePair.objects.create(
        study=study, version=meeting[0].version, references=packet, first=packet, second=packet
    )
    PracticeAttempt.objects.create(
        pair=pair, grader=judged.grader, active_seconds=1800, started_at=on(1), last_active_at=on(2)
    )
    gone = enrolled(study, "gone")
    gone.person.erased_at = on(7)
    gone.person.save()
    enrolled(study, "idle")
    Enrollment.objects.filter(grader=judged.grader).update(exclusion_reason="Too quick")

    first, fifth, sixth = (on(day).isoformat() for day in (1, 5, 6))
    assert [",".join(list(row.values())[1:]) for row in export(study, "hours")] == [
        f"busy@example.org,,1,1,1.75,1.0,0.25,0.5,{first},{sixth},true,Too quick",
        f",,0,0,0.1,0.0,0.1,0.0,{fifth},{sixth},false,",
        "idle@example.org,,0,0,0.0,0.0,0.0,0.0,,,false,",
    ]
    assert not AuditEvent.objects.filter(action__startswith="results.")


def test_no_table_needs_more_queries_for_more_rows(study, meeting):
    def queries():
        AuditEvent.objects.filter(details__has_key="table").delete()
        counts = {}
        for table in TABLES:
            with CaptureQueriesContext(connection) as made:
                assert export(study, table)
            counts[table] = len(made)
        return counts

    def add_work(name):
        judge_fully(meeting, name)
        seat(comparisons_of(study, "b")[0], name, state="handed-back")

    study.ask_guess = study.ask_severity = True
    draw_parts(task_set=study.task_set, count=1, actor=None)
    add_work("first")
    few = queries()
    add_work("second")
    add_work("third")
    assert queries() == few


def test_the_page_offers_each_role_the_tables_that_have_data(study, meeting):
    def offered(client):
        shown = cast.page(client.get(f"/studies/{study.pk}/results/downloads/"))
        return [link["href"].split("/")[-1][:-4] for link in shown.select("#downloads .button")]

    seat(meeting, "first", state="handed-back")
    assert offered(cast.administrator()) == ["exits", "hours", "audit"]
    judge(meeting, "second", {"expert": 1, "x": 1, "y": 1})
    assert offered(viewer()) == [
        *("win-rates", "head-to-head", "ratings", "differences", "agreement", "graders"),
        *("savings", "weighted-win-rates", "wages", "judgments", "rankings", "exits"),
    ]
    judge_fully(meeting)
    Study.objects.update(ask_guess=True, ask_severity=True)
    draw_parts(task_set=study.task_set, count=1, actor=None)
    assert offered(cast.administrator()) == list(TABLES)


def test_every_column_is_in_the_manual(study, settings):
    manual = "".join(
        (settings.TEMPLATES[0]["DIRS"][0].parent / "docs" / name).read_text()
        for name in ("results.md", "audit.md", "savings.md", "parts.md", "occupations.md")
    )
    endings = "|".join(re.findall(r"`…(_\w+)`", manual))
    families = ("tasks_only_", "first_exposure_", "with_excluded_", "if_losses_", "when_")
    for table in TABLES.values():
        header = next(table(study, "")).strip().split(",")
        columns = [re.sub(f"({endings})$", "", column) for column in header]
        assert [c for c in columns if f"`{c}`" not in manual and not c.startswith(families)] == []
