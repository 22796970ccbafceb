"""An outage costs a job no attempt, and a paid response is never asked for again."""

import errno
import sqlite3
from contextlib import contextmanager
from datetime import timedelta
from itertools import pairwise

import psycopg
import pytest
from botocore import exceptions as boto
from django.core.files.base import ContentFile
from django.db import OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone

from blindgrade import disks
from blindgrade.documents import DocumentError, ffmpeg
from blindgrade.errors import Refusal
from config.operations import patience
from tasks import outages, storage
from tasks.inference.models import Call
from tasks.jobs import lookout
from tasks.jobs.attempts import end_waits_for_room, run_job
from tasks.jobs.queueing import queue_job
from tasks.models import Job
from tasks.outages import Outage, outage_behind
from tasks.packets import preparing
from tasks.sources import uploads
from tasks.sources.generating.controls import generate
from tasks.sources.tells import reading
from tests import cast
from tests.generation import model_system, standing, task_set_of
from tests.model_server import ModelServer, say


def answered(status):
    return boto.ClientError({"ResponseMetadata": {"HTTPStatusCode": status}}, "GetObject")


def of_sqlite(code):
    error = sqlite3.OperationalError()
    error.sqlite_errorcode = code
    return error


def lose_the_database():
    raise OperationalError from psycopg.errors.AdminShutdown()


@pytest.mark.parametrize(
    ("error", "outage"),
    [
        (psycopg.OperationalError("server closed the connection"), Outage.DATABASE),
        (psycopg.errors.CannotConnectNow(), Outage.DATABASE),
        (psycopg.errors.TooManyConnections(), Outage.DATABASE),
        (psycopg.errors.ReadOnlySqlTransaction(), Outage.DATABASE),
        (psycopg.errors.DiskFull(), Outage.DISK),
        (psycopg.errors.DeadlockDetected(), None),
        (psycopg.errors.ProgramLimitExceeded(), None),
        (psycopg.errors.UniqueViolation(), None),
        (of_sqlite(sqlite3.SQLITE_FULL), Outage.DISK),
        (of_sqlite(sqlite3.SQLITE_BUSY_SNAPSHOT), Outage.BUSY),
        (of_sqlite(sqlite3.SQLITE_IOERR_WRITE), Outage.DATABASE),
        (of_sqlite(sqlite3.SQLITE_CORRUPT), None),
        (OSError(errno.EDQUOT, "Quota"), Outage.DISK),
        (FileNotFoundError(), None),
        (boto.EndpointConnectionError(endpoint_url=""), Outage.BUCKET),
        (boto.ReadTimeoutError(endpoint_url=""), Outage.BUCKET),
        (boto.IncompleteReadError(actual_bytes=1, expected_bytes=2), Outage.BUCKET),
        (answered(503), Outage.BUCKET),
        (answered(403), None),
        (answered(501), None),
        (answered(507), Outage.DISK),
        (boto.SSLError(endpoint_url="", error="[SSL: CERTIFICATE_VERIFY_FAILED]"), None),
        (boto.SSLError(endpoint_url="", error="EOF occurred in violation"), Outage.BUCKET),
    ],
)
def test_an_outage_is_known_whatever_it_is_wrapped_in(error, outage):
    wrapped = Refusal("It could not be done.")
    wrapped.__context__ = error
    assert outage_behind(wrapped) is outage


@pytest.mark.parametrize(
    ("first", "outage"), [("", Outage.DISK), ("Too many packets buffered for output", None)]
)
def test_ffmpeg_can_speak_of_space_and_mean_the_file(first, outage):
    script = f"echo {first} >&2; echo No space left on device >&2; exit 1"
    with pytest.raises(DocumentError) as raised, ffmpeg._running(["sh", "-c", script]):
        pass
    assert outage_behind(raised.value) is outage


def run_those_due():
    for pk in Job.objects.filter(state="queued", not_before=None).values_list("pk", flat=True):
        run_job(pk)


def on_a_full_disk(*_, **__):
    raise DocumentError("The file could not be read.") from disks.no_room()


def upload_a_table(folder):
    table = ContentFile(b"task_id,prompt,reference_files\na,Write.,a.txt\n", name="tasks.csv")
    files = [table, ContentFile(str(folder).encode(), name="a.txt")]
    uploads.start_tasks_import(set_name="set", files=files, actor=None, dry_run=False)


def open_a_study(folder):
    cast.open_study(study=cast.draft_study(folder, [cast.task("a")]))


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("start", "module", "step"),
    [
        (open_a_study, preparing, "scrub_file"),
        (open_a_study, preparing, "preview_file"),
        (open_a_study, reading, "write_passages"),
        (upload_a_table, storage, "store"),
    ],
)
def test_a_full_disk_is_never_stored_as_a_files_fault(tmp_path, monkeypatch, start, module, step):
    start(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(module, step, on_a_full_disk)
        for _ in range(4):
            Job.objects.update(not_before=None)
            run_those_due()
    held = Job.objects.filter(state="queued").values_list("attempts", "error")
    assert set(held) == {(0, Outage.DISK.value)}
    Job.objects.update(not_before=None)
    cast.run_jobs()
    assert set(Job.objects.values_list("state", "attempts", "error")) == {("done", 1, "")}


@pytest.mark.django_db
def test_a_job_that_keeps_filling_its_disk_rests_ever_longer(settings, monkeypatch):
    settings.JOB_HANDLERS = {"large": f"{__name__}.on_a_full_disk"}
    job = queue_job(kind="large")

    def next_rest():
        rested = F("not_before") - F("started_at")
        now = timezone.now()
        Job.objects.exclude(not_before=None).update(started_at=now - rested, not_before=now)
        run_job(job.pk)
        job.refresh_from_db()
        return (job.not_before - job.started_at).total_seconds()

    rests = [next_rest() for _ in range(12)]
    assert all(later >= min(2 * earlier, 3600) for earlier, later in pairwise(rests))
    assert rests[-1] == pytest.approx(3600, abs=60)
    # On a disk that is full without it, it fails at once and harms nobody.
    monkeypatch.setattr(disks, "LEAST_FREE_BYTES", 1 << 70)
    assert next_rest() < 60
    end_waits_for_room()
    assert list(Job.objects.values_list("state", "attempts", "not_before")) == [("queued", 0, None)]


@contextmanager
def failing_at(moment, *, is_committed):
    """The database goes away at one of the statements to come, or just after one of the commits."""
    seen = []

    def count():
        seen.append(None)
        if len(seen) == moment:
            lose_the_database()

    def before_each_statement(execute, sql, *rest):
        if not is_committed:
            count()
        elif connection.in_atomic_block and not connection.run_on_commit:
            transaction.on_commit(count)
        return execute(sql, *rest)

    with connection.execute_wrapper(before_each_statement):
        yield seen


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    "is_committed", [True, pytest.param(False, marks=pytest.mark.exhaustive)], ids=str
)
def test_a_run_is_paid_for_once_wherever_the_database_fails(tmp_path, monkeypatch, is_committed):
    monkeypatch.setattr(outages, "RETRY_SECONDS", 0)
    task_set = task_set_of(tmp_path, "a")
    with ModelServer([say("The work.")]) as server:
        system, runs, seen = model_system(server), 0, [None]
        while len(seen) >= runs:
            runs += 1
            generation = generate(task_set=task_set, system=system, samples=runs)
            job = Job.objects.get(state="queued")
            with failing_at(runs, is_committed=is_committed) as seen:
                run_job(job.pk)
            Job.objects.update(not_before=None)
            run_those_due()
            assert (standing(generation)[0], len(server.requests)) == ("finished", runs)
    assert runs > 4
    assert list(Call.objects.values_list("state", flat=True)) == ["answered"] * runs
    assert set(Job.objects.values_list("state", "attempts")) == {("done", 1)}


def test_silence_is_not_trusted_until_heartbeats_have_had_time_after_an_outage(monkeypatch):
    now = 1000
    monkeypatch.setattr(lookout, "time", type("Clock", (), {"time": lambda: now}))
    watching, answers = lookout.Lookout(), []
    for seconds in (2, 2, 600, 2, 12, 2):
        now += seconds
        answers.append(watching.can_trust_silence())
    assert answers == [True, True, False, False, False, True]
    started = lookout.Lookout(may_follow_an_outage=True)
    assert not started.can_trust_silence()
    now += lookout.OUT_OF_TOUCH_SECONDS
    assert started.can_trust_silence()


@pytest.mark.django_db
def test_a_command_says_what_its_jobs_wait_for_and_gives_up_in_the_end(monkeypatch, capsys):
    monkeypatch.setattr(patience, "_LOOK_SECONDS", 0)
    queue_job(kind="any")
    Job.objects.update(error=Outage.BUCKET.value, not_before=timezone.now() + timedelta(days=1))
    waiting = patience.Patience()
    waiting.watch(Job.objects.all())
    assert capsys.readouterr().err.strip() == f"{Outage.BUCKET.value} Waiting for it."
    monkeypatch.setattr(patience, "PATIENCE_SECONDS", 0)
    with pytest.raises(Refusal, match=r"holds its files\. Nothing is lost"):
        waiting.watch(Job.objects.all())
