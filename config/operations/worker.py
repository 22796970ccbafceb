"""A Celery worker, with the sweeper that makes up for lost messages and dead processes."""

import logging
import os
import socket
import sqlite3
import sys
import threading
import warnings
from contextlib import closing
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import connections
from kombu.transport.sqlalchemy import Transport

from config.celery import app
from tasks import storage
from tasks.jobs.attempts import recover_abandoned_jobs, run_job
from tasks.jobs.queueing import MESSAGE, send_messages
from tasks.jobs.workers import default_processes, report_alive, report_gone

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 2


def run_worker(*, processes: int | None = None) -> None:
    Transport.polling_interval = 0.1  # kombu rejects this as a transport option
    # Celery's six lines on running as root would bury the sign-in links, in any container.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    storage.remove_abandoned_scratch()
    app.task(name=MESSAGE)(_run_job)
    sweeper = _Sweeper(name=f"{socket.gethostname()}:{os.getpid()}")
    signals.worker_ready.connect(sweeper.start, weak=False)
    signals.worker_shutting_down.connect(sweeper.stop, weak=False)
    # With a receiver here, Celery leaves Django's logging as it is.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    connections.close_all()
    app.Worker(
        concurrency=processes or default_processes(),
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


def _run_job(job_id: int) -> None:
    try:
        run_job(job_id)
    finally:
        connections.close_all()


class _Sweeper:
    def __init__(self, *, name: str) -> None:
        self._name = name
        self._stopped = threading.Event()
        # Celery forks replacements for its processes. None may inherit an open database.
        self._sweeping = threading.RLock()
        os.register_at_fork(before=self._sweeping.acquire, after_in_parent=self._sweeping.release)

    def start(self, **_: Any) -> None:
        print("The worker is ready.", file=sys.stderr, flush=True)
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self, **_: Any) -> None:
        self._stopped.set()
        with self._sweeping:
            report_gone(name=self._name)

    def _run(self) -> None:
        while True:
            with self._sweeping:
                if self._stopped.is_set():
                    return
                self._sweep()
            self._stopped.wait(SWEEP_SECONDS)

    def _sweep(self) -> None:
        try:
            report_alive(name=self._name)
            recover_abandoned_jobs()
            send_messages()
            _prune_embedded_broker()
        except Exception as error:
            logger.warning("A sweep of the jobs failed, and will be tried again: %s", error)
        finally:
            connections.close_all()


def _prune_embedded_broker() -> None:
    """kombu marks a delivered message, and never deletes it."""
    if not settings.REDIS_URL:
        with closing(sqlite3.connect(settings.EMBEDDED_BROKER, timeout=20)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
