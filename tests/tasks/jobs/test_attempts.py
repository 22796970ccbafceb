from datetime import timedelta

import pytest
from django.utils import timezone

from blindgrade.errors import Refusal
from tasks.jobs import attempts
from tasks.jobs.attempts import Superseded, claim_job, recover_abandoned_jobs, run_job
from tasks.jobs.queueing import add_followers, queue_job, retry_jobs
from tasks.models import Job, TaskSet
from tests.cast import run_jobs

pytestmark = pytest.mark.django_db


def succeed(attempt):
    with attempt.finishing():
        TaskSet.objects.create(name=attempt.token)


def refuse(attempt):
    raise Refusal("The file is empty.")


def crash(attempt):
    with attempt.finishing():
        TaskSet.objects.create(name=attempt.token)
        raise OSError("disk full")


def interrupt(attempt):
    raise SystemExit


@pytest.fixture(autouse=True)
def handlers(settings):
    settings.JOB_HANDLERS = {
        name: f"{__name__}.{name}" for name in ("succeed", "refuse", "crash", "interrupt")
    }


def outcome():
    job = Job.objects.get()
    return job.state, job.attempts, job.error, TaskSet.objects.count()


def fall_silent():
    Job.objects.update(
        heartbeat_at=timezone.now() - attempts.ABANDONED_AFTER - timedelta(seconds=1)
    )
    recover_abandoned_jobs()


def test_a_job_sent_twice_runs_once():
    job = queue_job(kind="succeed")
    run_job(job.pk)
    run_job(job.pk)
    assert outcome() == ("done", 1, "", 1)


def test_a_refusal_fails_the_job_at_once():
    queue_job(kind="refuse")
    run_jobs()
    assert outcome() == ("failed", 1, "The file is empty.", 0)


def test_a_crash_is_tried_three_times_and_leaves_nothing_half_written():
    queue_job(kind="crash")
    run_jobs()
    assert outcome() == ("failed", 3, "OSError: disk full", 0)


def test_a_deliberate_stop_costs_no_attempt():
    with pytest.raises(SystemExit):
        run_job(queue_job(kind="interrupt").pk)
    assert outcome() == ("queued", 0, "", 0)


def test_a_job_with_a_heartbeat_is_left_alone():
    claim_job(queue_job(kind="succeed").pk)
    recover_abandoned_jobs()
    assert outcome() == ("running", 1, "", 0)


def test_an_attempt_given_up_for_dead_cannot_write_its_result():
    job = queue_job(kind="succeed")
    slow = claim_job(job.pk)
    fall_silent()
    second = claim_job(job.pk)
    with pytest.raises(Superseded):
        succeed(slow)
    succeed(second)
    assert outcome() == ("done", 2, "", 1)


def test_a_job_that_keeps_killing_its_worker_fails_with_that_cause():
    job = queue_job(kind="succeed")
    for _ in range(3):
        claim_job(job.pk)
        fall_silent()
    state, _, error, _ = outcome()
    assert (state, error.startswith("The worker stopped 3 times")) == ("failed", True)


def state_of(job):
    return Job.objects.get(pk=job.pk).state


def test_a_follower_waits_until_each_earlier_job_is_done_or_failed():
    first, second = queue_job(kind="succeed"), queue_job(kind="refuse")
    follower, free = add_followers(kind="succeed", after=[[first.pk, second.pk], []])
    run_job(first.pk)
    run_job(follower.pk)
    assert (state_of(follower), state_of(free)) == ("waiting", "queued")
    run_job(second.pk)
    assert state_of(follower) == "queued"


def test_a_follower_runs_again_after_a_retry():
    first = queue_job(kind="refuse")
    (follower,) = add_followers(kind="succeed", after=[[first.pk]])
    run_jobs()
    retry_jobs(job_ids=[first.pk])
    assert state_of(follower) == "waiting"
    run_jobs()
    assert (state_of(follower), TaskSet.objects.count()) == ("done", 2)


def test_a_follower_is_freed_though_the_worker_died_just_after_the_earlier_job():
    first = queue_job(kind="succeed")
    (follower,) = add_followers(kind="succeed", after=[[first.pk]])
    succeed(claim_job(first.pk))
    recover_abandoned_jobs()
    assert state_of(follower) == "queued"
