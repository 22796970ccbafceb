"""How long a command that waits for jobs bears with an outage."""

import sys
import time
from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from django.db.models import QuerySet
from django.utils import timezone

from blindgrade.errors import Refusal
from tasks import outages
from tasks.models import Job
from tasks.outages import Outage

T = TypeVar("T")

PATIENCE_SECONDS = 60
_LOOK_SECONDS = 2


class Patience:
    """It says what it waits for, and gives up after a minute, so that no script hangs."""

    def __init__(self) -> None:
        self._held_since: datetime | None = None
        self._looked_at = time.monotonic()

    def outwait(self, look: Callable[[], T]) -> T:
        try:
            return look()
        except Exception as error:
            if not (outage := outages.outage_behind(error)):
                raise
            _say_why(outage.value)
        return outages.outwait(look, seconds=PATIENCE_SECONDS)

    def watch(self, jobs: QuerySet[Job]) -> None:
        """Refuses once an outage has put these off for a minute in which none was done."""
        if time.monotonic() - self._looked_at < _LOOK_SECONDS:
            return
        self._looked_at = time.monotonic()
        put_off = jobs.filter(
            state=Job.State.QUEUED,
            not_before__gt=timezone.now(),
            error__in=[outage.value for outage in Outage],
        )
        if not (cause := put_off.values_list("error", flat=True).first()):
            return
        if not self._held_since:
            _say_why(cause)
            self._held_since = timezone.now()
        elif jobs.filter(state=Job.State.DONE, finished_at__gt=self._held_since).exists():
            self._held_since = timezone.now()
        elif (timezone.now() - self._held_since).total_seconds() >= PATIENCE_SECONDS:
            raise Refusal(
                f"{cause} Nothing is lost, and the jobs stay queued. Once that is mended, a worker "
                "goes on with them, and so does this command if you run it again."
            )


def _say_why(cause: str) -> None:
    print(f"\n{cause} Waiting for it.", file=sys.stderr, flush=True)
