from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from config.management.base import DataCommand, say
from tasks.sources.catalogue import task_set_named
from tasks.sources.importing import import_deliverables, import_tasks


class Command(DataCommand):
    help = "Import a task set, or a system's deliverables, from a folder or a zip."

    def add_arguments(self, parser: ArgumentParser) -> None:
        kinds = parser.add_subparsers(dest="kind", required=True)
        tasks = kinds.add_parser("tasks", help="a task set, with any deliverables by its experts")
        deliverables = kinds.add_parser("deliverables", help="one run of a model")
        for kind in (tasks, deliverables):
            kind.add_argument("path", metavar="PATH", type=Path)
            kind.add_argument("--set", required=True)
            kind.add_argument("--dry-run", action="store_true", help="report, and store nothing")
        deliverables.add_argument("--system", metavar="NAME", required=True)
        deliverables.add_argument("--sample", metavar="N", type=int, default=1)
        deliverables.add_argument(
            "--replace", action="store_true", help="supersede this sample where it differs"
        )

    def handle(self, *, kind: str, path: Path, dry_run: bool, **options: Any) -> None:
        if kind == "tasks":
            run = partial(import_tasks, set_name=options["set"])
        else:
            run = partial(
                import_deliverables,
                task_set=task_set_named(options["set"]),
                system_name=options["system"],
                sample=options["sample"],
                replace=options["replace"],
            )
        with tqdm(desc="Importing", unit="file", delay=1, leave=False, disable=None) as bar:

            def advance(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            report = run(path=path, dry_run=dry_run, progress=advance)
        for line in report.lines:
            say(line)
        for warning in report.warnings:
            say(f"Warning: {warning}")
