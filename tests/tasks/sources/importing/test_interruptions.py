"""An import that is killed, or is slow, harms neither the set nor a grader."""

import contextlib
import io
import multiprocessing
import os
import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from accounts import audit
from tasks import long_writes, storage
from tasks.models import Job, TaskSet
from tasks.sources.importing import import_tasks
from tests import cast
from tests.gdpval_layout import write_task_set

on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="only it has a single writer")


@pytest.fixture
def run(tmp_path, everything_stored):
    path = write_task_set(tmp_path, [cast.task(one, Note="kept") for one in "abc"])
    return lambda **options: import_tasks(path=path, set_name="Pilot", **options)


@pytest.mark.django_db(transaction=True)
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_an_import_killed_at_its_last_write_leaves_no_row_and_can_be_repeated(
    run, everything_stored, monkeypatch
):
    def die_before_the_commit():
        monkeypatch.setattr(
            "accounts.audit.record", lambda *_, **__: signal.raise_signal(signal.SIGKILL)
        )
        run()

    before, _ = everything_stored()
    connection.close()
    process = multiprocessing.get_context("fork").Process(target=die_before_the_commit)
    process.start()
    process.join(60)
    assert (process.exitcode, everything_stored()[0]) == (-signal.SIGKILL, before)
    assert run().deliverables_added == len(everything_stored()[1]) == 3


@pytest.mark.django_db(transaction=True)
def test_files_are_read_and_copied_outside_any_transaction(run):
    held = []
    run(progress=lambda *_: held.append(connection.in_atomic_block))
    assert held == [False] * 6


def test_half_a_file_that_a_killed_import_left_goes_after_a_day(everything_stored):
    blob = Path(default_storage.path(storage.store(io.BytesIO(b"whole")).storage_name))
    for name in ("old.part", "new.part"):
        blob.with_name(name).touch()
    for path in (blob, blob.with_name("old.part")):
        os.utime(path, (0, time.time() - 25 * 3600))
    storage.remove_abandoned_scratch()
    assert everything_stored()[1] == sorted([blob.name, "new.part"])


def impatient_save(block):
    """Another connection's write, with a timeout of 10 ms in place of 20 s."""
    with contextlib.closing(connection):
        connection.cursor().execute("PRAGMA busy_timeout = 10")
        with block():
            return TaskSet.objects.create(name="Saved meanwhile")


@on_sqlite
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("block", [transaction.atomic, contextlib.nullcontext])
def test_a_save_outwaits_an_import_and_jobs_are_not_given_up(run, monkeypatch, block):
    beat = timezone.now()
    Job.objects.create(kind="prepare-file", state=Job.State.RUNNING, heartbeat_at=beat)
    saves, timeouts = [], threading.Semaphore(0)
    has_written_since = long_writes._has_written_since

    def counting(moment):
        timeouts.release()
        return has_written_since(moment)

    def outlast_two_timeouts(*_, **__):
        saves.append(pool.submit(impatient_save, block))
        assert all(timeouts.acquire(timeout=30) for _ in range(2))

    monkeypatch.setattr(long_writes, "_has_written_since", counting)
    monkeypatch.setattr(long_writes, "_WORTH_MAKING_UP_SECONDS", 0)
    monkeypatch.setattr(audit, "record", outlast_two_timeouts)
    with ThreadPoolExecutor() as pool:
        report = run()
    assert (report.tasks_added, saves[0].result().pk) == (3, report.task_set.pk + 1)
    assert Job.objects.get().heartbeat_at > beat


@on_sqlite
@pytest.mark.django_db(transaction=True)
def test_a_save_gives_up_on_a_lock_that_no_import_holds(run):
    run()
    with contextlib.closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute("BEGIN IMMEDIATE")
        with ThreadPoolExecutor() as pool, pytest.raises(OperationalError, match="locked"):
            pool.submit(impatient_save, transaction.atomic).result()
