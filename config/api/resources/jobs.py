from typing import Any

from config.api.endpoints import Call, Routes
from config.api.fields import Choice, Flag, Id, Moment, Shape, Text, Whole
from config.api.lookups import reread
from config.api.paging import Page, Paging, page_of
from config.operations.jobs import retrying
from config.operations.jobs.counts import job_counts
from tasks import models
from tasks.jobs.workers import a_worker_is_up
from tasks.sources.origins import record_look_at_jobs

route = Routes("Jobs")


class Job(Shape):
    id = Id()
    kind = Text()
    lane = Choice(models.Lane)
    state = Choice(models.Job.State)
    attempts = Whole()
    cause = Text(source="error", help_text="Why it failed, or is paused.")
    created_at = Moment()
    finished_at = Moment(allow_null=True)


class JobFilters(Paging):
    state = Choice(models.Job.State, required=False)
    lane = Choice(models.Lane, required=False)
    kind = Text(required=False)


class WhichJobs(Shape):
    lane = Choice(models.Lane, required=False)
    kind = Text(required=False)


class JobsLeft(Shape):
    cause = Text()
    jobs = Whole()


class JobRetry(Shape):
    retried = Whole()
    left = JobsLeft(many=True, help_text="Those that were not retried.")


class JobCount(Shape):
    lane = Choice(models.Lane)
    state = Choice(models.Job.State)
    jobs = Whole()


class JobCounts(Shape):
    counts = JobCount(many=True)


class Workers(Shape):
    files = Flag(help_text="For imports and previews.")
    models = Flag(help_text="For generating and automated grading.")


@route("GET jobs/", query=JobFilters, gives=page_of(Job))
def list_jobs(call: Call) -> Page[models.Job]:
    """Background work.

    Seeing why one failed in the lane `files` is recorded as a look at origins.
    """
    wanted = call.filters(state="state", lane="lane", kind="kind")
    page = call.page(models.Job.objects.filter(**wanted))
    record_look_at_jobs(jobs=page.results, actor=call.actor)
    return page


@route("GET jobs/<int:job>/", gives=Job)
def get_job(call: Call, job: models.Job) -> models.Job:
    """One job.

    Seeing why it failed in the lane `files` is recorded as a look at origins.
    """
    record_look_at_jobs(jobs=[job], actor=call.actor)
    return job


@route("GET jobs/counts/", gives=JobCounts)
def count_jobs(call: Call) -> dict[str, Any]:
    """How many there are in each lane and state."""
    counts = job_counts().items()
    return {"counts": [{"lane": lane, "state": state, "jobs": n} for (lane, state), n in counts]}


@route("POST jobs/<int:job>/retry/", gives=Job)
def retry_job(call: Call, job: models.Job) -> Any:
    """Retry a failed job by the rules of its kind.

    A model's job goes on from where it failed. An import is checked again, in a new job. One of a
    stopped batch or a locked study is refused.
    """
    retrying.retry_job(job=job, actor=call.actor)
    return get_job(call, reread("job", job.pk))


@route("POST jobs/retry/", takes=WhichJobs, gives=JobRetry)
def retry_failed_jobs(call: Call) -> dict[str, Any]:
    """Retry every failed job, or those of a lane or kind."""
    done = retrying.retry_failed(jobs=models.Job.objects.filter(**call.body), actor=call.actor)
    left = [{"cause": cause, "jobs": count} for cause, count in done.left.items()]
    return {"retried": done.retried, "left": left}


@route("GET workers/", gives=Workers)
def get_workers(call: Call) -> dict[str, bool]:
    """Whether a worker is up for each lane.

    Without one, its jobs stay queued.
    """
    return {lane.value: a_worker_is_up(lane) for lane in models.Lane}
