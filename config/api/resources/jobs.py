from config.api.endpoints import Call, Routes
from config.api.fields import Choice, Flag, Id, Moment, Shape, Text, Whole
from config.api.paging import Page, Paging, page_of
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


class Workers(Shape):
    files = Flag(help_text="For imports and previews.")
    models = Flag(help_text="For generating and automated grading.")


@route("GET jobs/", query=JobFilters, gives=page_of(Job))
def list_jobs(call: Call) -> Page[models.Job]:
    """Background work.

    A job is retried through what it belongs to: a study's preparation, a batch or an import.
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


@route("GET workers/", gives=Workers)
def get_workers(call: Call) -> dict[str, bool]:
    """Whether a worker is up for each lane.

    Without one, its jobs stay queued.
    """
    return {lane.value: a_worker_is_up(lane) for lane in models.Lane}
