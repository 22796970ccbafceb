"""Real threads. The first step stays uncommitted until the second has begun to wait for it."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.db import connection, transaction

from blindgrade.errors import Refusal
from grading.models import Assignment, Judgment, Seat
from grading.studies.controls.counts import SeatCounts, seat_counts
from grading.studies.controls.excluding import exclude_grader, include_grader
from grading.studies.controls.pausing import pause_study
from grading.studies.controls.releasing import release_seat
from grading.studies.opening import lock_study
from tests.grading.studies.controls.running import claim, enrolled, finish, study_of, submit
from tests.installation import eventually

pytestmark = pytest.mark.django_db(transaction=True)


def race(first, second):
    """What the second returns, or its refusal."""
    has_begun = Event()

    def notice_begin(execute, sql, *rest):
        if sql.startswith("BEGIN"):
            has_begun.set()
        return execute(sql, *rest)

    def follow():
        try:
            with connection.execute_wrapper(notice_begin):
                return second()
        except Refusal as refusal:
            return str(refusal)
        finally:
            connection.close()

    def is_waiting():
        if connection.vendor == "sqlite":
            return has_begun.is_set()
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
            return cursor.fetchone()

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            first()
            outcome = pool.submit(follow)
            eventually(lambda: outcome.done() or is_waiting())
        return outcome.result()


def test_a_submit_just_behind_the_lock_is_refused(tmp_path):
    study = study_of(tmp_path, "a")
    pair = claim(enrolled(study, "x"))
    outcome = race(lambda: lock_study(study=study), lambda: submit(pair))
    assert outcome == "This study has closed, so it takes no more verdicts."
    assert not Judgment.objects.exists()


def test_a_submit_just_ahead_of_the_lock_counts(tmp_path):
    study = study_of(tmp_path, "a")
    pair = claim(enrolled(study, "x"))
    locked = race(lambda: submit(pair), lambda: lock_study(study=study))
    assert Judgment.objects.get().created_at <= locked.locked_at


def test_no_seat_is_given_just_behind_a_pause_an_exclusion_or_the_lock(tmp_path):
    paused, study = study_of(tmp_path, "a", name="paused"), study_of(tmp_path, "b")
    x, y, z = enrolled(paused, "x"), enrolled(study, "y"), enrolled(study, "z")
    assert race(lambda: pause_study(study=paused), lambda: claim(x)) is None
    assert race(lambda: exclude_grader(enrollment=y, reason="Why"), lambda: claim(y)) is None
    assert race(lambda: lock_study(study=study), lambda: claim(z)) is None
    assert not Assignment.objects.exists()


def test_a_released_seat_goes_to_one_of_a_late_submit_and_a_claim(tmp_path):
    study = study_of(tmp_path, "a")
    x, y = enrolled(study, "x"), enrolled(study, "y")
    late = claim(x)
    release_seat(assignment=late)
    assert "gone to someone else" in race(lambda: claim(y), lambda: submit(late))
    release_seat(assignment=claim(y))
    assert race(lambda: submit(late), lambda: claim(y)) is None
    assert (Judgment.objects.get().assignment, Seat.objects.get().state) == (late, "filled")


def test_an_exclusion_replaces_a_verdict_just_ahead_and_its_undoing_spares_a_claim(tmp_path):
    study = study_of(tmp_path, "a")
    x, y = enrolled(study, "x"), enrolled(study, "y")
    pair = claim(x)
    assert race(lambda: submit(pair), lambda: exclude_grader(enrollment=x, reason="Why")) == 1
    assert race(lambda: claim(y), lambda: include_grader(enrollment=x)) == 1
    assert len(finish(y)) == 1
    assert seat_counts(study) == SeatCounts(wanted=2, filled=2, judged=2)
