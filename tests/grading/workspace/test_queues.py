"""What the grader's requests cost, and the short cuts that keep that constant."""

import re
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import Person
from grading.models import Assignment, Seat
from grading.workspace import queues
from tasks.models import Conflict
from tests import cast
from tests.cast import LAWYERS, NURSES, assignment_at, grade, next_pair

pytestmark = pytest.mark.django_db


def study_of(folder, *occupations, systems=("one",), **options):
    """Of texts, which need no preparing."""
    ids = [str(n) for n in range(len(occupations))]
    text = {"deliverable_files": {}, "deliverable_text": "Done."}
    tasks = [cast.task(one, field, **text) for one, field in zip(ids, occupations, strict=True)]
    runs = {system: [{"task_id": one, **text} for one in ids] for system in systems}
    return cast.open_study(study=cast.draft_study(folder, tasks, runs, **options))


def queries_of_a_pair(client):
    asked = {}

    def send(name, request):
        with CaptureQueriesContext(connection) as queries:
            answer = request()
        asked[name] = [one["sql"] for one in queries if "SAVEPOINT" not in one["sql"]]
        return answer

    url = send("next", lambda: next_pair(client))
    # A page that follows its claim at once has no time to count, and takes four queries fewer.
    Assignment.objects.update(last_active_at=timezone.now() - timedelta(seconds=5))
    send("page", lambda: client.get(url))
    form, script = {"critique": "It is", "revision": 0}, {"HX-Request": "true"}
    send("draft", lambda: client.post(f"{url}draft/", form, headers=script))
    assert send("submit", lambda: grade(client, url)).url == "/grade/"
    send("home", lambda: client.get("/grade/"))
    return asked


def test_each_request_takes_the_same_queries_however_long_the_history(tmp_path):
    client = cast.grader(study_of(tmp_path, *[NURSES] * 6, LAWYERS), "nurse", NURSES)
    for _ in range(5):
        counts = {name: len(asked) for name, asked in queries_of_a_pair(client).items()}
        assert counts == {"next": 14, "page": 16, "draft": 9, "submit": 16, "home": 19}


@pytest.mark.parametrize("field", [(NURSES,), ()], ids=["one occupation", "any"])
def test_sqlite_never_reads_through_a_table_or_a_study(tmp_path, field):
    """With no statistics, it plans a small database as it does a large one."""
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL rightly reads small tables whole: see benchmarks.speed")
    study = study_of(tmp_path, NURSES, systems=("one", "two"), graders_per_comparison=queues.HEAD)
    client = cast.grader(study, "nurse", *field)
    asked = [sql for _ in range(2) for some in queries_of_a_pair(client).values() for sql in some]
    with CaptureQueriesContext(connection) as nothing_left:
        assert next_pair(client) is None
    asked += [one["sql"] for one in nothing_left]

    steps = set()
    for sql in filter(re.compile("SELECT").match, asked):
        steps |= {row[-1] for row in connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}")}

    wasteful = re.compile(
        r"^SCAN|AUTOMATIC|INDEX (grading_comparison|next_seat)\w* \(study_id=\?\)"
    )
    assert len(steps) > 50
    assert sorted(filter(wasteful.search, steps)) == []


def test_a_grader_gets_the_first_seat_of_all_their_queues(tmp_path):
    study = study_of(tmp_path, NURSES, LAWYERS, "", "Editors", graders_per_comparison=1)
    for priority, task in enumerate("3120"):
        study.seats.filter(comparison__version__task__external_id=task).update(priority=priority)

    graded = cast.grade_all(cast.grader(study, "both", NURSES, LAWYERS))

    assert [one.comparison.version.task.external_id for one in graded] == ["1", "2", "0"]


def seats_of(study, task):
    return study.seats.filter(comparison__version__task__external_id=task)


def test_an_abandoned_seat_far_down_the_queue_comes_before_a_repeat(tmp_path):
    count = queues.FIRST_IN_HAND // 2 + 1
    study = study_of(tmp_path, NURSES, NURSES, systems=("one", "two"), graders_per_comparison=count)
    seats_of(study, "0").update(priority=F("priority") - 1000)
    late = cast.grader(study, "late")
    grade(late, next_pair(late))
    seats_of(study, "1").update(state="taken")
    seats_of(study, "1").filter(pk=seats_of(study, "1").latest("priority").pk).update(
        state="free", priority=-2000
    )
    held = assignment_at(next_pair(cast.grader(study, "barred")))
    Seat.objects.filter(pk=held.seat_id).update(priority=2000)
    Conflict.objects.create(person=held.grader.person, task=held.comparison.version.task)

    assert assignment_at(next_pair(late)).seat == held.seat


def test_the_whole_queue_is_searched_only_for_an_unseen_task_with_a_seat(tmp_path, monkeypatch):
    seats = {"systems": ("one", "two"), "graders_per_comparison": queues.HEAD + 2}
    study = study_of(tmp_path, NURSES, NURSES, strict=True, **seats)
    last = seats_of(study, "1")
    last.update(priority=F("priority") + 1000)
    client = cast.grader(study, "nurse", NURSES)
    grade(client, next_pair(client))

    for closed in ({"is_withdrawn": True}, {"is_spare": True}, {"state": "filled"}):
        last.update(**closed)
        with monkeypatch.context() as patch:
            patch.setattr(queues, "_free", None)
            assert next_pair(client) is None
        last.update(is_withdrawn=False, is_spare=False, state="free")
    assert assignment_at(next_pair(client)).seat == last.earliest("priority")


def test_the_home_page_stops_counting_and_says_so(tmp_path):
    study = study_of(tmp_path, *[NURSES] * 4, graders_per_comparison=queues.MOST_COUNTED // 3)
    client = cast.grader(study)
    assert "At least 4 pairs are open to you" in cast.words(client.get("/grade/"))

    study.enrollments.update(quota=2)
    assert "first pair? 2 pairs are open to you" in cast.words(client.get("/grade/"))


def test_thanks_for_a_verdict_are_said_once(tmp_path):
    client = cast.grader(study_of(tmp_path, NURSES))
    grade(client, next_pair(client))
    said = ["Your verdict is recorded" in cast.words(client.get("/grade/")) for _ in range(2)]
    assert said == [True, False]


def test_an_upgrade_fills_in_the_repeated_columns(tmp_path):
    next_pair(cast.grader(study_of(tmp_path, NURSES, LAWYERS, "")))

    def repeated():
        seats = Seat.objects.values_list("occupation", "comparison__version__occupation")
        given = Assignment.objects.values_list(
            "task_identity", "comparison__version__task__identity"
        )
        return {copy == original for copy, original in (*seats, *given)}

    assert repeated() == {True}
    Seat.objects.update(occupation=None)
    Assignment.objects.update(task_identity="")
    migration = import_module("grading.migrations.0006_queues")
    migration.copy_from_the_tasks(apps, connection.schema_editor())
    assert repeated() == {True}


@pytest.mark.parametrize("change", [{"is_active": False}, {"password": "another"}])
def test_a_change_to_the_person_ends_their_session_at_once(tmp_path, change):
    client = cast.grader(study_of(tmp_path, NURSES))
    assert client.get("/grade/").status_code == 200
    Person.objects.filter(pk=client.person.pk).update(**change)
    assert client.get("/grade/").url.startswith("/sign-in/")
