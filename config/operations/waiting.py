"""Waiting for jobs at the command line, and running them when no worker is up."""

import signal
import sys
import time
from collections.abc import Callable, Collection

from django.conf import settings
from tqdm import tqdm

from config.operations.children import Child, stop_all
from config.operations.patience import Patience
from tasks.jobs.attempts import recover_abandoned_jobs, run_job
from tasks.jobs.lookout import Lookout
from tasks.jobs.queueing import is_due
from tasks.jobs.workers import a_worker_is_up, default_processes
from tasks.models import Job, Lane
from tasks.outages import outwait

POLL_SECONDS = 0.3
_UNFINISHED = (Job.State.QUEUED, Job.State.RUNNING)


def wait_for_jobs(
    job_ids: Collection[int], *, description: str, tend: Callable[[], None] | None = None
) -> None:
    """`tend` keeps a worker of the caller's own alive, so that no stand-in is started."""
    if not job_ids:
        return
    waiting = set(job_ids)
    stand_ins: list[Child] = []
    interval = POLL_SECONDS if sys.stderr.isatty() else 10  # a log needs little
    lookout, patience = Lookout(), Patience()

    def look() -> set[int]:
        has_no_worker = not a_worker_is_up()
        if tend:
            tend()
        elif lookout.can_trust_silence() and has_no_worker:
            recover_abandoned_jobs()
            _keep_standing_in(stand_ins, wanted=min(default_processes(), len(waiting)))
        time.sleep(POLL_SECONDS)
        patience.watch(Job.objects.filter(lane=Lane.FILES))
        return set(Job.objects.filter(state__in=_UNFINISHED).values_list("pk", flat=True))

    try:
        with tqdm(desc=description, total=len(waiting), unit="file", mininterval=interval) as bar:
            while waiting:
                waiting &= patience.outwait(look)
                bar.update(len(job_ids) - len(waiting) - bar.n)
    finally:
        stop_all(stand_ins)


def stand_in_for_a_worker() -> None:
    """In a process of its own, since a bad file can crash the libraries that read it."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    jobs = Job.objects.filter(state=Job.State.QUEUED, lane=Lane.FILES)
    queued = jobs.order_by("pk").values_list("pk", flat=True)
    while True:
        if job_id := outwait(lambda: queued.filter(is_due()).first()):
            signal.alarm(settings.CELERY_TASK_TIME_LIMIT)  # ends the process, as Celery would
            run_job(job_id)
            signal.alarm(0)
        else:
            time.sleep(POLL_SECONDS)


def _keep_standing_in(stand_ins: list[Child], *, wanted: int) -> None:
    for child in stand_ins:
        child.restart_if_ended()
    stand_ins += [Child("stand-in") for _ in range(wanted - len(stand_ins))]
