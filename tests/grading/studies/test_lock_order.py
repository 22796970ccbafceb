"""Only PostgreSQL locks rows, so only there can two transactions wait for each other."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from grading.studies import deciding, jobs
from grading.studies.contents import contents_of
from grading.studies.holds import held_files
from grading.studies.opening import open_study, retry
from tasks.jobs.attempts import claim_job, run_job
from tasks.jobs.queueing import queue_job, release_waiting_jobs
from tasks.models import Job
from tests import cast

pytestmark = pytest.mark.django_db(transaction=True)
on_postgresql = pytest.mark.skipif(connection.vendor != "postgresql", reason="needs row locks")


def elsewhere(pool, action):
    """Start it on another connection, and return once it has ended or waits for a lock."""

    def run():
        try:
            action()
        finally:
            connection.close()

    future = pool.submit(run)
    with connection.cursor() as cursor:
        while not future.done():
            cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
            if cursor.fetchone():
                break
            time.sleep(0.01)
    return future


@on_postgresql
def test_a_retry_waits_for_a_scan_that_is_ending_and_both_succeed(tmp_path, monkeypatch):
    work = [{"task_id": "a", "deliverable_files": {"a.docx": b"PK\x03\x04 cut short"}}]
    draft = cast.draft_study(tmp_path, [cast.task("a")], {"model": work}, hold_flagged=True)
    study = open_study(study=draft)
    for job in Job.objects.filter(kind="prepare-file"):
        run_job(job.pk)
    (held,) = held_files(contents_of(study))
    scan = Job.objects.get(follows__state="failed")
    retries = []

    def press_retry():
        deciding.decide(study=study, file_id=held.id, choice=deciding.Choice.RETRY)

    with ThreadPoolExecutor(1) as pool:
        # At this point the scan has locked its job, and has yet to lock the studies.
        monkeypatch.setattr(
            jobs, "save_findings", lambda **_: retries.append(elsewhere(pool, press_retry))
        )
        jobs.scan_packet(claim_job(scan.pk))
        retries[0].result()
    scan.refresh_from_db()
    assert (scan.state, scan.follows.get().state) == ("waiting", "queued")


@on_postgresql
def test_releasing_jobs_never_waits_since_a_study_that_opens_does_it_under_its_lock():
    busy, idle = (Job.objects.create(kind="any", state="waiting") for _ in range(2))
    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        Job.objects.select_for_update().get(pk=busy.pk)
        assert elsewhere(pool, release_waiting_jobs).done()
    assert dict(Job.objects.values_list("pk", "state")) == {busy.pk: "waiting", idle.pk: "queued"}


def test_a_retry_refuses_to_run_inside_a_transaction():
    with pytest.raises(RuntimeError, match="durable"), transaction.atomic():
        retry(preparation_job_ids=[queue_job(kind="any").pk])
