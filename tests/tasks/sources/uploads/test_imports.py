import sys
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from accounts.models import AuditEvent
from blindgrade.errors import Refusal
from tasks.jobs.attempts import ABANDONED_AFTER, Attempt, claim_job, recover_abandoned_jobs
from tasks.models import Job, Task, TaskSet, TaskVersion
from tasks.sources import uploads
from tasks.sources.models import Origin, Upload
from tasks.sources.uploads import State, keeping
from tasks.sources.uploads.jobs import import_upload
from tests import cast

pytestmark = pytest.mark.django_db

TABLE = "task_id,prompt\na,Write a memo.\nb,Write a plan.\n"


def files(named):
    return [ContentFile(text.encode(), name=name) for name, text in named.items()]


def start(named=None, **options):
    sent = files(named or {"tasks.csv": TABLE})
    return uploads.start_tasks_import(set_name="Pilot", files=sent, actor=None, **options)


def now(upload):
    return uploads.standing_of(uploads.recent_uploads().get(pk=upload.pk))


def worked(upload):
    cast.run_jobs()
    return now(upload)


def confirm(upload, **options):
    return uploads.confirm_import(upload=upload, actor=None, **options)


def test_a_dry_run_stores_nothing_and_confirming_twice_imports_once():
    upload = start()
    assert now(upload).is_queued

    checked = worked(upload)
    assert (checked.state, checked.report["tasks_added"]) == (State.READY, 2)
    assert not TaskSet.objects.exists()

    assert confirm(upload).job_id == confirm(upload).job_id
    done = worked(upload)
    assert (done.state, done.report["tasks_added"], Task.objects.count()) == (State.DONE, 2, 2)
    assert not default_storage.exists(upload.storage_name)


def test_a_folder_imports_at_once_with_its_files():
    table = "task_id,prompt,deliverable_files\na,Write.,work/Mémo.md\n"
    upload = start({"set/tasks.csv": table, "set/work/Mémo.md": "Done."}, dry_run=False)

    assert worked(upload).state == State.DONE
    assert (upload.label, Origin.objects.get().file_names) == ("set/ (2 files)", ["Mémo.md"])


def test_a_confirmation_lapses_when_the_set_has_changed_underneath():
    upload = start()
    worked(upload)
    worked(start({"t.csv": "task_id,prompt\na,Somebody else's.\n"}, dry_run=False))

    again = worked(confirm(upload))

    assert (again.state, again.set_changed, again.report["tasks_changed"]) == (State.READY, True, 1)
    assert TaskVersion.objects.count() == 1
    assert worked(confirm(upload)).state == State.DONE
    assert TaskVersion.objects.count() == 3


def test_only_the_dry_run_that_was_seen_can_be_confirmed():
    upload = start()
    worked(upload)
    worked(uploads.check_again(upload=upload))

    with pytest.raises(Refusal, match="checked again since you saw it"):
        confirm(upload, job_id=upload.job_id)


def test_an_import_with_problems_cannot_be_confirmed():
    upload = start({"tasks.csv": "task_id,prompt,reference_files\na,Write.,gone.pdf\n"})

    assert "gone.pdf" in worked(upload).report["problems"][0]["message"]
    with pytest.raises(Refusal, match="has problems"):
        confirm(upload)


def test_a_discarded_import_never_runs_and_leaves_no_file():
    upload = uploads.discard_import(upload=start(dry_run=False))
    uploads.remove_spent_uploads()

    assert worked(upload).state == State.DISCARDED
    assert not TaskSet.objects.exists()
    assert not default_storage.exists(upload.storage_name)


def test_an_upload_that_is_discarded_while_it_is_stored_is_never_queued(monkeypatch):
    keep = keeping.keep

    def discard_and_keep(*files, **name):
        uploads.discard_import(upload=Upload.objects.get())
        keep(*files, **name)

    monkeypatch.setattr(keeping, "keep", discard_and_keep)
    upload = start(dry_run=False)

    assert (now(upload).state, Job.objects.count()) == (State.DISCARDED, 0)
    assert not default_storage.exists(upload.storage_name)


def test_an_abandoned_import_expires_and_a_recent_one_stays():
    old, recent = start(), start()
    cast.run_jobs()
    long_ago = old.touched_at - uploads.KEPT_FOR - timedelta(minutes=1)
    Upload.objects.filter(pk=old.pk).update(touched_at=long_ago)

    uploads.remove_spent_uploads()

    assert [now(one).state for one in (old, recent)] == [State.EXPIRED, State.READY]
    assert [default_storage.exists(one.storage_name) for one in (old, recent)] == [False, True]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "Give files or an hf:// address"),
        ({"address": "ftp:tasks.zip"}, "must look like hf://"),
        ({"files": files({"tasks.csv": ""})}, "That file is empty"),
        ({"files": files({"a.csv": "1", "../b.csv": "2"})}, "not the name of a file within"),
        ({"files": files({"a.csv": "1"}) * 2}, "Two files are named “a.csv”"),
    ],
)
def test_what_cannot_be_imported_is_refused_before_it_is_queued(given, cause):
    with pytest.raises(Refusal, match=cause):
        uploads.start_tasks_import(set_name="Pilot", actor=None, **given)
    assert not Upload.objects.exists()


def killed_before_its_end(upload, monkeypatch):
    """The worker dies after the importer has committed, and the sweeper finds the job."""
    with monkeypatch.context() as patch:
        patch.setattr(Attempt, "finishing", lambda self: sys.exit())
        with pytest.raises(SystemExit):
            import_upload(claim_job(upload.job_id))
    Job.objects.update(heartbeat_at=upload.created_at - ABANDONED_AFTER)
    recover_abandoned_jobs()


def test_a_worker_that_is_killed_after_storing_finishes_the_import_once(monkeypatch):
    upload = start()
    worked(upload)
    killed_before_its_end(confirm(upload), monkeypatch)
    with pytest.raises(Refusal, match="is running"):
        uploads.discard_import(upload=upload)

    done = worked(upload)

    assert (done.state, done.set_changed) == (State.DONE, False)
    assert "All of this import is in the set" in done.report["lines"][0]
    assert TaskVersion.objects.count() == 2
    assert AuditEvent.objects.filter(action="tasks.imported").count() == 1
    assert not default_storage.exists(upload.storage_name)


def test_a_worker_that_shares_no_disk_reads_the_upload_from_storage(monkeypatch):
    class Remote:
        """Offers all that a bucket does, and no path."""

        def __getattr__(self, name):
            assert name != "path"
            return getattr(default_storage, name)

    monkeypatch.setattr(keeping, "default_storage", Remote())
    upload = start(dry_run=False)

    assert worked(upload).report["tasks_added"] == 2
    assert not default_storage.exists(upload.storage_name)
