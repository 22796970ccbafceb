"""What an administrator can do about a file that could not be prepared."""

from django.db import transaction

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from tasks.jobs.queueing import retry_job
from tasks.models import Job, Preparation, Rendition


@transaction.atomic
def retry_preparation(*, preparation: Preparation, actor: Person | None) -> None:
    retry_job(job=_failed_job(preparation))
    audit.record("file.retried", actor=actor, preparation=preparation.pk)


@transaction.atomic
def pass_on_as_unopenable(*, preparation: Preparation, actor: Person | None) -> None:
    """Graders are told that the file cannot be opened, and get none of its bytes."""
    _failed_job(preparation)
    Rendition.objects.create(preparation=preparation, outcome=Rendition.Outcome.UNOPENABLE)
    audit.record("file.passed-on-as-unopenable", actor=actor, preparation=preparation.pk)


@transaction.atomic
def pass_on_as_download(*, preparation: Preparation, actor: Person | None) -> None:
    """A renamed download with no preview. Only a type with no scrubber goes unscrubbed."""
    _failed_job(preparation)
    if preparation.download_id is None:
        raise Refusal("This file could not be scrubbed, so graders may not download it.")
    scrubbed = preparation.download_is_scrubbed
    Rendition.objects.create(
        preparation=preparation,
        outcome=Rendition.Outcome.SCRUBBED if scrubbed else Rendition.Outcome.UNSCRUBBED,
        extension=preparation.download_extension,
        download_id=preparation.download_id,
    )
    audit.record(
        "file.passed-on-as-download", actor=actor, preparation=preparation.pk, scrubbed=scrubbed
    )


def _failed_job(preparation: Preparation) -> Job:
    """Locks the job, so that two decisions on one file cannot cross."""
    job = Job.objects.select_for_update().get(pk=preparation.job_id)
    if job.state != Job.State.FAILED or Rendition.objects.filter(preparation=preparation).exists():
        raise Refusal("This file is no longer held.")
    return job
