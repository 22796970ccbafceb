"""These commit for real, since a restore's transaction and a backup's snapshot are the subject."""

import shutil
import stat
import threading
from contextlib import contextmanager

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.db.models import Max

from accounts.models import AuditEvent, Occupation
from blindgrade.errors import Refusal
from config.operations.backups import rows
from config.operations.backups.backing_up import back_up
from config.operations.backups.restoring import restore
from config.operations.storage_owner import why_not_ours
from config.operations.verifying import faults
from grading.models import Assignment, Judgment
from tasks.jobs.attempts import claim_job
from tasks.jobs.workers import report_alive
from tasks.models import Job, Worker
from tests import cast
from tests.config.api import world
from tests.config.operations.backups.contents import add_awkward_values, everything

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def start_afresh(settings, tmp_path):
    def use_folder(name):
        files = {"BACKEND": "tasks.storage.LocalStorage", "OPTIONS": {"location": tmp_path / name}}
        settings.STORAGES = settings.STORAGES | {"default": files}

    def start():
        call_command("flush", interactive=False)
        shutil.rmtree(default_storage.location, ignore_errors=True)

    use_folder("files")
    settings.BLINDGRADE_HOME = tmp_path
    return start


def test_everything_comes_back_exactly_or_nothing_does(
    tmp_path, start_afresh, monkeypatch, settings, capsys
):
    monkeypatch.setenv(world.KEY_VARIABLE, world.KEY)
    built, path = world.build(tmp_path), tmp_path / "backup.tar"
    deleted_id = add_awkward_values()
    in_hand = Assignment.objects.get(state="active")
    holder = cast.signed_in(in_hand.grader.person)
    before = everything()
    call_command("backup", path)
    assert everything() == before
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert any(name.startswith("uploads/") for name in before["files"])
    with pytest.raises(Refusal, match="holds data, which a restore never replaces"):
        restore(path=path)

    start_afresh()
    empty, insert = everything(), rows.insert

    def fail_late(model, *arguments):
        if model._meta.db_table == "tasks_taskversion":
            raise OSError(28, "No space left on device")
        return insert(model, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(rows, "insert", fail_late)
        with pytest.raises(Refusal, match="Nothing was restored: No space left"):
            restore(path=path)
    assert everything() == empty
    assert not (tmp_path / "secret-key").exists()

    monkeypatch.setenv("BLINDGRADE_SECRET_KEY", "another")
    call_command("restore", path)
    said = capsys.readouterr().err
    assert ("everyone must sign in again" in said, "claim-storage" in said) == (True, False)
    assert everything() == before
    assert list(faults()) == []
    assert (tmp_path / "secret-key").read_text() == settings.SECRET_KEY
    assert AuditEvent.objects.latest("pk").action == "installation.restored"
    assert Occupation.objects.create(title="New", key="new").pk == deleted_id + 1
    assert cast.next_pair(holder) == f"/grade/{in_hand.token}/"
    assert "Half a critique" in cast.words(holder.get(f"/grade/{in_hand.token}/"))
    assert built.api("GET studies/")


def test_a_grade_given_during_a_backup_neither_waits_nor_shows_in_part(tmp_path, start_afresh):
    tasks = [cast.task(one, deliverable_files={}) for one in "ab"]
    work = {
        system: [{"task_id": one, "deliverable_text": f"{system} on {one}."} for one in "ab"]
        for system in ("base", "model")
    }
    grader = cast.grader(cast.running_study(tmp_path, tasks, work, baseline="base"))
    cast.grade(grader, cast.next_pair(grader))
    last_job = Job.objects.aggregate(last=Max("pk"))["last"]
    Job.objects.filter(pk=last_job).update(state="queued", attempts=2)
    claim_job(last_job)
    report_alive(name="left behind")

    def grade():
        cast.grade_all(grader)
        connection.close()

    @contextmanager
    def grading_meanwhile(name, total, unit):
        if name == "Reading the database":
            thread = threading.Thread(target=grade)
            thread.start()
            thread.join()
        yield lambda _: None

    back_up(path=tmp_path / "backup.tar", stages=grading_meanwhile)
    assert Judgment.objects.count() == 2

    start_afresh()
    restore(path=tmp_path / "backup.tar")
    assert (Judgment.objects.count(), Assignment.objects.count(), list(faults())) == (1, 1, [])
    assert not Worker.objects.exists()
    assert Job.objects.values_list("state", "attempts").get(pk=last_job) == ("queued", 2)
    cast.run_jobs()
    assert set(Job.objects.values_list("state", flat=True)) == {"done"}
    assert len(cast.grade_all(grader)) == 1


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL always checks its keys")
def test_a_row_that_points_at_nothing_does_not_cost_the_whole_backup(tmp_path, start_afresh):
    with connection.constraint_checks_disabled():  # as in the sqlite3 shell
        AuditEvent.objects.create(action="audit.exported", actor_id=404)
    back_up(path=tmp_path / "backup.tar")
    AuditEvent.objects.all()._raw_delete("default")
    default_storage.save("owner.txt", ContentFile(b"the one that is live"))
    assert restore(path=tmp_path / "backup.tar").shares_storage
    assert "those of the one that is live" in why_not_ours()
    (fault,) = faults()
    assert "of accounts_auditevent refers to a row of accounts_person that is gone" in fault
