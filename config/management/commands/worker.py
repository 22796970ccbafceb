from argparse import ArgumentParser
from typing import Any

from blindgrade.errors import Refusal
from config.management.base import DataCommand
from config.operations.worker import run_worker
from tasks.jobs.workers import default_processes


class Command(DataCommand):
    help = "Start a worker, which scrubs and renders files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--processes", metavar="N", type=int, default=default_processes())

    def handle(self, *, processes: int, **options: Any) -> None:
        if processes < 1:
            raise Refusal("A worker needs at least one process.")
        run_worker(processes=processes)
