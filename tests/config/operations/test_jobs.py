from datetime import timedelta

import pytest
from django.conf import settings as project
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from accounts.models import AuditEvent
from config.operations.jobs.purposes import LABELS
from config.operations.jobs.retrying import RETRIES
from grading.autograder.models import Assessment
from grading.studies.opening import lock_study
from tasks.inference.models import Batch
from tasks.jobs.attempts import claim_job
from tasks.jobs.queueing import retry_jobs
from tasks.jobs.workers import report_alive
from tasks.models import Job
from tasks.sources.models import Upload
from tasks.sources.uploads import start_tasks_import
from tests import cast, generation, judging
from tests.config.api.world import api_of, file
from tests.model_server import ModelServer, error, say

pytestmark = pytest.mark.django_db
TOKEN = "0123456789abcdef"


def told(client, address):
    page = cast.page(client.post(address, follow=True))
    return [notice.get_text() for notice in page.select("main > .notice[role]")]


def test_every_kind_of_job_has_a_label_and_a_rule_for_retrying():
    assert set(LABELS) == set(RETRIES) == set(project.JOB_HANDLERS)


def test_an_error_with_a_nul_or_half_a_character_is_stored():
    job = Job.objects.create(kind="prepare-file")
    with claim_job(job.pk).finishing(error="a\0b\ud800"):
        pass
    assert Job.objects.get().error == "a\ufffdb\ufffd"


def test_a_judges_job_goes_on_from_its_failure_and_never_in_a_locked_study(tmp_path):
    study, admin = judging.text_study(tmp_path, "t1", "t2", "t3"), cast.administrator()
    with ModelServer([*[judging.says("A")] * 3, error(400)]) as server:
        _, first, second = judging.judged(study, judging.judge_at(server))
        assert (first.outcome, second.outcome) == ("failed", "failed")
        (row,) = cast.page(admin.get("/jobs/?state=failed")).select("#jobs tbody tr")[1:]
        assert row.a["href"] == f"/studies/{study.pk}/autograder/"
        assert first.job.error in row.get_text()

        server.script, asked = judging.prefers("new"), len(server.requests)
        retry = f"/jobs/{first.job_id}/retry/"
        assert told(admin, retry) == [f"Job {first.job_id} is being tried again."]
        assert "Only a job that has failed" in told(admin, retry)[0]
        cast.run_jobs()
        assert len(server.requests) == asked + 1  # the first order's answer was paid for
    lock_study(study=study)
    assert "1 job not retried. It belongs to a locked study" in told(admin, "/jobs/retry/")[0]
    assert [one.outcome for one in Assessment.objects.order_by("pk")[1:]] == ["judged", "failed"]
    assert [one.details for one in AuditEvent.objects.filter(action="jobs.retried")] == [
        {"jobs": 1}
    ]


def test_retrying_all_keeps_to_the_filter_and_to_each_kinds_rules(tmp_path):
    odd = {"deliverable_files": {"model.unknown-type": b"\x00\x01\x02\xff"}}
    study, api = cast.running_study(tmp_path, [cast.task("t1", **odd)]), api_of()
    held = Job.objects.get(state="failed")
    table = file("tasks.csv", "task_id,prompt\na,Write.\n")
    upload = start_tasks_import(set_name="New", files=[table], actor=None)
    Job.objects.filter(pk=upload.job_id).update(state="failed")
    with ModelServer([say("Done.")]) as server:
        system = generation.model_system(server, "writer")
        batch = generation.generate(task_set=study.task_set, system=system).batch
        Job.objects.filter(lane="models").update(state="failed")
        Batch.objects.update(stop="cap")
        (left,) = api("POST jobs/retry/", {"lane": "models"})["left"]
        assert left["cause"].startswith("Its batch was stopped.")
        Batch.objects.filter(pk=batch.pk).update(stop="")
        links = cast.page(cast.administrator().get("/jobs/?state=failed")).select("#jobs a")
        assert [cast.administrator().get(one["href"]).status_code for one in links] == [200] * 3

        assert api("POST jobs/retry/", {}) == {"retried": 3, "left": []}
        assert Upload.objects.get().job_id != upload.job_id
        cast.run_jobs()
        assert len(server.requests) == 1
    lock_study(study=study)
    assert "locked study" in api.error(f"POST jobs/{held.pk}/retry/")[1]
    assert "nothing waits for it" in api.error(f"POST jobs/{upload.job_id}/retry/")[1]


def test_the_page_counts_pages_and_says_which_lane_has_no_worker(django_assert_max_num_queries):
    admin = cast.administrator()
    assert "There are no jobs yet" in cast.words(admin.get("/jobs/"))
    Job.objects.bulk_create(Job(kind="make-take", lane="models") for _ in range(51))
    report_alive(name="here:1:files")
    with django_assert_max_num_queries(15):
        page = cast.page(admin.get("/jobs/"))
    assert [row.get_text(" ").split() for row in page.select("#counts tbody tr")] == [
        ["Files", *"000000", "here:1", "up"],
        ["Models", "0", "51", *"0000", "None"],
    ]
    assert "No worker is up for the models lane" in page.get_text()
    older = cast.page(admin.get("/jobs/" + page.find("a", string="Older")["href"]))
    assert (len(page.select("#jobs tbody tr")), len(older.select("#jobs tbody tr"))) == (50, 1)
    for query in ("state=odd", "kind=%00", "before=" + "9" * 30, "before=-1"):
        assert admin.get(f"/jobs/?{query}").status_code == 200


def test_metrics_need_their_own_token(client, settings):
    def status(token):
        return client.get("/metrics/", headers={"Authorization": f"Bearer {token}"}).status_code

    assert status("") == 404
    settings.BLINDGRADE_METRICS_TOKEN = TOKEN
    assert [status(one) for one in ("", "é", api_of().secret, TOKEN)] == [401, 401, 401, 200]
    assert cast.administrator().get("/metrics/").status_code == 401


def test_metrics_give_depths_ages_and_durations(client, settings):
    def job(**fields):
        ago = {k: timezone.now() - timedelta(seconds=v) for k, v in fields.items() if k != "state"}
        return Job.objects.create(kind="scan-packet", **fields | ago)

    job(created_at=100)
    job(created_at=900, not_before=-60)
    retry_jobs(job_ids=[job(state="failed", created_at=9000, finished_at=8000).pk])
    job(state="running", started_at=50)
    job(state="failed", started_at=90, finished_at=10)
    job(state="done", started_at=30, finished_at=10)
    job(state="done", started_at=9000, finished_at=1000)
    settings.BLINDGRADE_METRICS_TOKEN = TOKEN
    text = client.get("/metrics/", headers={"Authorization": f"Bearer {TOKEN}"}).text
    found = {
        (
            one.name.removeprefix("blindgrade_"),
            *{**one.labels, "kind": "", "lane": ""}.values(),
        ): one
        for family in text_string_to_metric_families(text)
        for one in family.samples
        if one.value
    }
    assert {" ".join(filter(None, key)): one.value // 1 for key, one in found.items()} == {
        "jobs queued": 3,
        "jobs running": 1,
        "jobs failed": 1,
        "job_oldest_queued_seconds": pytest.approx(100, abs=30),
        "job_oldest_running_seconds": pytest.approx(50, abs=30),
        "jobs_ended done": 1,
        "jobs_ended failed": 1,
        "job_duration_seconds 50": pytest.approx(20, abs=1),
        "job_duration_seconds 95": pytest.approx(80, abs=1),
        "job_duration_seconds 100": pytest.approx(80, abs=1),
    }
    assert {(one.labels["lane"], one.labels["kind"]) for one in found.values()} == {
        ("files", "scan-packet")
    }
