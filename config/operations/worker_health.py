"""Whether this machine, or container, has a worker that still reports to the database."""

import os
import socket
from collections.abc import Iterable

from django.db import Error

from blindgrade.errors import Refusal
from tasks.jobs.workers import SILENT_AFTER, workers_up
from tasks.models import Lane


def name_here(lane: Lane) -> str:
    return f"{socket.gethostname()}:{os.getpid()}:{lane}"


def require_worker_here(lanes: Iterable[Lane]) -> None:
    here = f"{socket.gethostname()}:"
    try:
        silent = [one for one in lanes if not workers_up(one).filter(name__startswith=here)]
    except Error as error:
        raise Refusal(f"The database cannot say whether a worker is up: {error}") from error
    if silent:
        raise Refusal(
            f"No worker for {' or '.join(silent)} on this machine has reported in the last "
            f"{SILENT_AFTER.seconds} seconds. Start one with `blindgrade worker`, or read its log."
        )
