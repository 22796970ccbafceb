"""The process for model jobs, which a worker has only while there is work for it."""

import time

from config.operations.children import Child
from tasks.models import Job, Lane

IDLE_SECONDS = 600
SECONDS_BETWEEN_STARTS = 10


class ModelProcess:
    def __init__(self, *, threads: int) -> None:
        self._threads = threads
        self._child: Child | None = None
        self._started_at = self._needed_at = -float("inf")

    def tend(self) -> None:
        now = time.monotonic()
        states = (Job.State.QUEUED, Job.State.RUNNING)
        is_needed = Job.objects.filter(state__in=states, lane=Lane.MODELS).exists()
        if is_needed:
            self._needed_at = now
        if self._child and (not self._child.is_running or now - self._needed_at > IDLE_SECONDS):
            self.stop()
        if is_needed and not self._child and now - self._started_at > SECONDS_BETWEEN_STARTS:
            self._child, self._started_at = Child("model-worker", str(self._threads)), now

    def ask_to_stop(self) -> None:
        if self._child:
            self._child.terminate()  # a process forked since holds its lifeline open

    def stop(self) -> None:
        self.ask_to_stop()
        if child := self._child:
            self._child = None
            child.stop()
