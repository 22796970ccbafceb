"""Where an import stands. It is worked out from the row and its job, so it cannot go stale."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from django.db.models import QuerySet

from tasks.models import Job
from tasks.sources.models import Upload


class State(StrEnum):
    RECEIVING = "receiving"
    CHECKING = "checking"
    READY = "ready"
    """The dry run found no problem, and it waits to be confirmed."""
    REFUSED = "refused"
    """The report names problems. Nothing was stored."""
    IMPORTING = "importing"
    DONE = "done"
    FAILED = "failed"
    """The job broke off, for the cause in `error`. Nothing was stored."""
    DISCARDED = "discarded"
    EXPIRED = "expired"


@dataclass(frozen=True, kw_only=True)
class Standing:
    state: State
    is_queued: bool = False
    """No worker has begun on it."""
    stage: str = ""
    steps_done: int = 0
    steps: int = 0
    """0 while the number is unknown."""
    report: dict[str, Any] | None = None
    error: str = ""
    set_changed: bool = False

    @property
    def is_busy(self) -> bool:
        return self.state in (State.RECEIVING, State.CHECKING, State.IMPORTING)

    @property
    def is_waiting(self) -> bool:
        """For someone to confirm it, check it again or discard it."""
        return self.state in (State.READY, State.REFUSED, State.FAILED)


def standing_of(upload: Upload) -> Standing:
    """Of the row as it was read. Read it with `select_related("job")`, so that the two agree."""
    state, job = state_of(upload), upload.job
    if job and state in (State.CHECKING, State.IMPORTING):
        return Standing(
            state=state,
            is_queued=job.state == Job.State.QUEUED,
            stage=upload.stage,
            steps_done=upload.steps_done,
            steps=upload.steps,
        )
    if job and state == State.FAILED:
        return Standing(state=state, error=job.error)
    if state in (State.READY, State.REFUSED, State.DONE):
        return Standing(state=state, report=upload.report, set_changed=upload.set_changed)
    return Standing(state=state)


def state_of(upload: Upload) -> State:
    if upload.dropped_as:
        return State(upload.dropped_as)
    if upload.job is None:
        return State.RECEIVING
    if upload.job.state == Job.State.FAILED:
        return State.FAILED
    if upload.job.state != Job.State.DONE:
        return State.CHECKING if upload.dry_run else State.IMPORTING
    if upload.is_refused:
        return State.REFUSED
    return State.READY if upload.dry_run else State.DONE


def recent_uploads() -> QuerySet[Upload]:
    """Newest first. For a long list, `defer("report")` and use `state_of`."""
    return Upload.objects.select_related("job", "task_set").order_by("-pk")
