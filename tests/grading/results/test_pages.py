"""Every results page: who may see it, what it costs, and that each look is recorded."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent
from grading.models import Enrollment, Guess, Study
from grading.results.groups import BREAKDOWNS
from grading.studies.votes import import_judgments
from tests import cast
from tests.cast import task
from tests.grading.results.judging import bring_automated, comparisons_of, judge, study_of, viewer

pytestmark = pytest.mark.django_db

PAGES = [
    *("", "ratings/", "head-to-head/", "graders/", "blinding/", "rubric/", "failures/"),
    "downloads/",
    *(f"breakdowns/?by={by}" for by in BREAKDOWNS),
]


@pytest.fixture
def study(tmp_path):
    rubric = json.dumps([{"score": 2, "criterion": "Has a total"}])
    tasks = [task(name, rubric_json=rubric, expert_hours=3) for name in "abc"]
    options = {"rubric": "scored", "ask_guess": True, "ask_severity": True}
    return study_of(tmp_path, tasks, {"x": 1, "y": 1}, design="all-pairs", **options)


def judge_all(study, task_id, name):
    for meeting in comparisons_of(study, task_id):
        first, second = sorted(system for system, _ in meeting[1])
        answers = {
            "severities": {first: "", second: "bad"},
            "rubric_marks": {first: ["met"], second: ["not-met"]},
        }
        judgment = judge(meeting, name, {first: 1, second: 2}, seconds=100, **answers)
        Guess.objects.create(assignment=judgment.assignment, answer="one", position=0)


def address(study, page, automated=False):
    more = f"{'&' if '?' in page else '?'}automated=1" if automated else ""
    return f"/studies/{study.pk}/results/{page}{more}"


def test_a_viewer_sees_every_page_with_no_address_and_each_look_is_recorded(study, tmp_path):
    judge_all(study, "a", "first")
    bring_automated(study, tmp_path, "a,x,expert,model_a,bot")
    client = viewer()
    for automated in (False, True):
        for page in PAGES:
            AuditEvent.objects.all().delete()
            shown = cast.words(client.get(address(study, page, automated)))
            (look,) = AuditEvent.objects.filter(action="results.viewed", actor=client.person)
            assert look.details["judgments"] == (1 if automated else 3), page
            assert look.details["study_state"] == "open"
            assert "Provisional" in shown
            assert ("seeing automated judges’" in shown) == automated
            assert not {"first@example.org", "None", "nan", "nan%"} & set(shown.split()), page


def test_no_page_needs_more_queries_for_a_larger_study(study):
    client = viewer()

    def queries():
        counts = {}
        for page in PAGES:
            AuditEvent.objects.all().delete()
            with CaptureQueriesContext(connection) as made:
                assert client.get(address(study, page)).status_code == 200
            counts[page] = len(made)
        return counts

    judge_all(study, "a", "first")
    few = queries()
    judge_all(study, "b", "second")
    judge_all(study, "c", "third")
    assert queries() == few


def test_pages_stand_with_nothing_judged_and_with_everything_excluded(study):
    client = cast.administrator()
    assert "No judgments yet" in cast.words(client.get(address(study, "ratings/")))
    assert "No automated judgments" in cast.words(client.get(address(study, "", automated=True)))
    assert not AuditEvent.objects.filter(action__startswith="results.")
    judge_all(study, "a", "first")
    Enrollment.objects.update(exclusion_reason="Too quick")
    assert {client.get(address(study, page)).status_code for page in PAGES} == {200}
    assert client.get(address(study, "breakdowns/?by=mood")).status_code == 404


def test_breakdowns_open_on_the_first_that_the_votes_came_with(tmp_path):
    votes = tmp_path / "votes.csv"
    votes.write_text("task_id,model_a,model_b,winner,grader\n1,x,y,model_a,voter\n")
    import_judgments(path=votes, study_name="votes", baseline_name="y")
    shown = cast.administrator().get(address(Study.objects.get(), "breakdowns/"))
    assert "By task, against y" in cast.words(shown)


def test_the_matrix_reads_the_same_from_both_sides(study):
    judge_all(study, "a", "first")
    shown = cast.page(viewer().get(address(study, "head-to-head/")))
    assert [[cell.text for cell in row.select("th, td")] for row in shown.select(".matrix tr")] == [
        ["", "expert", "x", "y"],
        ["expert", "", "100.0%", "100.0%"],
        ["x", "0.0%", "", "100.0%"],
        ["y", "0.0%", "0.0%", ""],
    ]
