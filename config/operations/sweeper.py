"""The thread in each worker that makes up for lost messages and dead processes."""

import logging
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from django.conf import settings
from django.db import Error, connection, connections

from blindgrade.sandbox import sweep_abandoned, why_no_sandbox
from config.operations.model_process import ModelProcess
from config.operations.storage_owner import claim_if_unmarked
from config.operations.worker_health import name_here
from tasks import storage
from tasks.jobs.attempts import end_waits_for_room, recover_abandoned_jobs
from tasks.jobs.lookout import Lookout
from tasks.jobs.queueing import forget_messages, send_messages
from tasks.jobs.turns import database_turn
from tasks.jobs.workers import report_alive, report_gone
from tasks.models import Lane
from tasks.outages import described
from tasks.sources.uploads import remove_spent_uploads

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 2
TIDY_SECONDS = 120


class Sweeper:
    def __init__(
        self, lane: Lane, *, models: ModelProcess | None = None, is_announced: bool
    ) -> None:
        self._lane, self._models, self._is_announced = lane, models, is_announced
        lanes = list(Lane) if models else [lane]
        self._names = {one: name_here(one) for one in lanes}
        self._why_no_sandbox = self._last_failure = ""
        self._lookout = Lookout(may_follow_an_outage=connection.vendor != "sqlite")
        self._has_lost_messages = False
        self._stopped, self._hurried = threading.Event(), threading.Event()
        # Celery forks replacements for its processes. None may inherit an open database.
        self._sweeping = threading.RLock()
        self._probing = threading.RLock()  # nor a probe's pipes and locks
        for lock in (self._sweeping, self._probing):
            os.register_at_fork(before=lock.acquire, after_in_parent=lock.release)

    def start(self, **_: Any) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def hurry(self) -> None:
        self._hurried.set()

    def announce_afresh(self) -> None:
        """A broker that comes back may be empty, and a killed worker took messages with it."""
        self._has_lost_messages = True

    def stop(self, **_: Any) -> None:
        self._stopped.set()
        with self._sweeping, suppress(Error), database_turn():
            if self._models:
                self._models.ask_to_stop()
            for name in self._names.values():
                report_gone(name=name)

    def _run(self) -> None:
        self._try(end_waits_for_room)
        self._try(self._sweep)
        if self._is_announced:
            with suppress(OSError):  # its log may be on a full disk
                print("The worker is ready.", file=sys.stderr, flush=True)
        if self._lane == Lane.FILES:
            self._try(claim_if_unmarked)
        if Lane.MODELS in self._names:
            threading.Thread(target=self._watch_the_sandbox, daemon=True).start()
        swept_at = time.monotonic()
        while not self._stopped.is_set():
            self._hurried.wait(max(swept_at + SWEEP_SECONDS - time.monotonic(), 0))
            self._hurried.clear()
            if time.monotonic() - swept_at < SWEEP_SECONDS:
                self._try(lambda: send_messages([self._lane]))
            else:
                self._try(self._sweep)
                swept_at = time.monotonic()

    def _watch_the_sandbox(self) -> None:
        """Apart from the sweeps, since a probe or a large folder can take long."""
        while True:
            try:
                self._check_the_sandbox()
            except OSError as error:
                logger.warning("The sandbox could not be checked. %s", described(error))
            if self._stopped.wait(TIDY_SECONDS):
                return

    def _check_the_sandbox(self) -> None:
        with self._probing:
            fault = why_no_sandbox() or ""
        if fault and not self._why_no_sandbox and self._is_announced:
            logger.warning("Only text-only systems can generate here. %s", fault)
        self._why_no_sandbox = fault
        sweep_abandoned(storage.sandbox_folder())

    def _try(self, step: Callable[[], None]) -> None:
        with self._sweeping:
            if self._stopped.is_set():
                return
            try:
                with database_turn():
                    step()
                self._last_failure = ""
            except Exception as error:
                if (failure := described(error)) != self._last_failure:
                    logger.warning("A sweep of the jobs failed, and is tried again. %s", failure)
                self._last_failure = failure
                self._has_lost_messages = True  # a job may be marked as announced, and not be
            finally:
                connections.close_all()

    def _sweep(self) -> None:
        for lane, name in self._names.items():
            report_alive(name=name, lane=lane, why_no_sandbox=self._why_no_sandbox)
        if self._lookout.can_trust_silence():
            recover_abandoned_jobs()
        if self._has_lost_messages:
            forget_messages(self._lane)
            self._has_lost_messages = False
        if self._models:
            self._models.tend()
        send_messages([self._lane])
        _prune_embedded_broker()
        if self._lane == Lane.FILES:
            remove_spent_uploads()


def _prune_embedded_broker() -> None:
    """kombu marks a delivered message, and never deletes it."""
    if not settings.REDIS_URL:
        with closing(sqlite3.connect(settings.EMBEDDED_BROKER, timeout=20)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
