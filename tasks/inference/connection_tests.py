"""Asking a worker whether it can reach a model."""

from dataclasses import dataclass

from django.db import transaction

from tasks.inference.models import Configuration, ConnectionTest
from tasks.jobs.queueing import wake_workers
from tasks.models import Job, Lane

TEST_CONNECTION = "test-connection"


@dataclass(frozen=True)
class Verdict:
    works: bool
    message: str
    calls_tools: bool | None = None


@transaction.atomic
def start_connection_test(*, configuration: Configuration, with_tools: bool) -> ConnectionTest:
    """It has no throttle, so it does not wait behind a batch."""
    job = Job.objects.create(kind=TEST_CONNECTION, lane=Lane.MODELS)
    wake_workers()
    return ConnectionTest.objects.create(
        configuration=configuration, with_tools=with_tools, job=job
    )


def verdict_of(test_id: int) -> Verdict | None:
    """None until a worker has tried it."""
    test = ConnectionTest.objects.select_related("job").get(pk=test_id)
    if test.job.state == Job.State.FAILED:
        return Verdict(False, test.job.error)
    return None if test.works is None else Verdict(test.works, test.message, test.calls_tools)
