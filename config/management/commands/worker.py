from argparse import ArgumentParser
from typing import Any

from blindgrade.errors import Refusal
from config.management.base import DataCommand, say
from config.operations.worker import run_worker
from config.operations.worker_health import require_worker_here
from tasks.jobs.workers import DEFAULT_THREADS, default_processes
from tasks.models import Lane

MOST_AT_ONCE = 10_000


class Command(DataCommand):
    help = "Start a worker, which scrubs and renders files, and calls models."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--processes", metavar="N", type=int, default=default_processes(), help="for files"
        )
        parser.add_argument(
            "--threads", metavar="N", type=int, default=DEFAULT_THREADS, help="for models"
        )
        parser.add_argument("--lane", choices=Lane.values, help="do only this kind of job")
        parser.add_argument(
            "--check", action="store_true", help="start none, and fail unless one is up here"
        )

    def execute(self, *args: Any, **options: Any) -> Any:
        if not options["check"]:
            return super().execute(*args, **options)
        # A probe must neither migrate nor wait for a migration.
        require_worker_here([Lane(options["lane"])] if options["lane"] else list(Lane))
        say("The worker is up.")
        return None

    def handle(self, *, processes: int, threads: int, lane: str | None, **options: Any) -> None:
        if processes < 1:
            raise Refusal("A worker needs at least one process.")
        if threads < 1:
            raise Refusal("A worker needs at least one thread.")
        if max(processes, threads) > MOST_AT_ONCE:
            raise Refusal(f"A worker can have at most {MOST_AT_ONCE:,} processes or threads.")
        run_worker(processes=processes, threads=threads, lane=Lane(lane) if lane else None)
