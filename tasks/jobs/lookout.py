"""A job's silence shows that its worker died only if the database could have heard it."""

import time

from tasks.jobs.heartbeats import HEARTBEAT_SECONDS

OUT_OF_TOUCH_SECONDS = 3 * HEARTBEAT_SECONDS


class Lookout:
    """For whoever gives jobs up for dead. After an outage, or a laptop's sleep, every heartbeat is
    old. To requeue those jobs would spend their attempts, and pay for their responses again."""

    def __init__(self, *, may_follow_an_outage: bool = False) -> None:
        """A worker may have been started because the database is back, before others notice."""
        # The wall clock, since the monotonic one stops while the machine sleeps.
        self._in_touch_at = time.time()
        self._unsure_until = self._in_touch_at + OUT_OF_TOUCH_SECONDS * may_follow_an_outage

    def can_trust_silence(self) -> bool:
        """Ask every few seconds, each time that the database has just answered."""
        now = time.time()
        if now - self._in_touch_at > OUT_OF_TOUCH_SECONDS:
            self._unsure_until = now + OUT_OF_TOUCH_SECONDS
        self._in_touch_at = now
        return not now < self._unsure_until <= now + OUT_OF_TOUCH_SECONDS
