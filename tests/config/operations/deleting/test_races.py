"""Real threads and transactions. Run it with TEST_DATABASE_URL too."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest
from django.core.files.storage import default_storage
from django.db import connections

from blindgrade.errors import Refusal
from config.operations.deleting.deleting import delete
from config.operations.verifying import faults
from tasks.jobs.attempts import run_job
from tasks.models import Blob, Discard, Job
from tests import cast, servers

pytestmark = [pytest.mark.exhaustive, pytest.mark.django_db(transaction=True)]


@pytest.fixture(params=["local", "s3"])
def files(request, settings, tmp_path, monkeypatch):
    chosen = {"BACKEND": "tasks.storage.LocalStorage", "OPTIONS": {"location": tmp_path / "files"}}
    with ExitStack() as running:
        if request.param == "s3":
            if not servers.SEAWEEDFS:
                pytest.skip("SeaweedFS is not installed")
            for name, value in running.enter_context(servers.s3()).items():
                monkeypatch.setenv(name, value)
            options = {"bucket_name": "blindgrade"}
            chosen = {"BACKEND": "tasks.storage_s3.BucketStorage", "OPTIONS": options}
        settings.STORAGES = settings.STORAGES | {"default": chosen}
        yield


def test_sets_with_the_same_bytes_come_and_go_and_none_lacks_a_file(files, tmp_path):
    tasks, imported = [cast.task(f"t{number}") for number in range(4)], []

    def come_and_go(who):
        with closing(connections["default"]):
            for turn in range(8):
                with suppress(Refusal):  # an import that a removal overtook
                    imported.append(
                        one := cast.import_set(tmp_path, tasks, {}, name=f"{who}{turn}")
                    )
                    own = Blob.objects.all()
                    assert [default_storage.exists(blob.storage_name) for blob in own] == [True] * 4
                    if job := delete(subject=one, typed_name=one.name, actor=None).job:
                        run_job(job.pk)

    with ThreadPoolExecutor() as threads:
        list(threads.map(come_and_go, "ab"))
    assert len(imported) >= 8
    assert (list(faults()), Blob.objects.count()) == ([], 0)
    Discard.objects.update(wanted_until=None)
    Job.objects.update(not_before=None)
    cast.run_jobs()
    assert [default_storage.exists(one.pk) for one in Discard.objects.all()] == [False] * 4
