"""An import that is killed, or is too slow, harms neither the set nor a grader."""

import multiprocessing
import signal

import pytest
from django.db import connection
from django.utils import timezone

from accounts.models import Person
from tasks.sources.importing import ImportRefused, import_tasks, sqlite_lock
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


@on_sqlite
def test_a_slow_write_gives_way_once_a_grader_has_signed_in(run, everything_stored, monkeypatch):
    monkeypatch.setattr(sqlite_lock, "MOST_SECONDS", -1)
    Person.objects.create(email="grader@example.org", role="grader", last_login=timezone.now())
    before, _ = everything_stored()
    with pytest.raises(ImportRefused, match="Split the table"):
        run()
    assert everything_stored()[0] == before
    Person.objects.update(last_login=None)
    assert run().tasks_added == 3


@on_sqlite
def test_a_dry_run_says_when_a_table_is_too_much_for_sqlite(run, monkeypatch):
    monkeypatch.setattr(sqlite_lock, "MOST_ROWS", 10)
    with pytest.raises(ImportRefused, match="Split the table into 3 parts"):
        run(dry_run=True)
