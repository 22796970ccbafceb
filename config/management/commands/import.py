from argparse import ArgumentParser
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from config.management.base import DataCommand, say
from grading.studies.votes import import_judgments
from tasks.sources.catalogue import task_set_named
from tasks.sources.importing import import_deliverables, import_tasks


class Command(DataCommand):
    help = "Import a task set, a system's deliverables, or votes that were cast elsewhere."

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
        _add_judgment_arguments(kinds.add_parser("judgments", help="votes cast elsewhere"))

    def handle(self, *, kind: str, path: Path, dry_run: bool, **options: Any) -> None:
        if kind == "judgments":
            votes = import_judgments(
                path=path,
                study_name=options["study"],
                baseline_name=options["baseline"],
                automated=options["automated"],
                keep_repeats=options["keep_repeats"],
                dry_run=dry_run,
            )
            _tell(votes.lines, votes.warnings)
            return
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
        _tell(report.lines, report.warnings)


def _add_judgment_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="FILE", type=Path, help="CSV, JSONL or parquet")
    parser.add_argument("--study", required=True, help="made if there is none")
    parser.add_argument("--baseline", metavar="NAME", default="", help="needed for a new study")
    parser.add_argument("--automated", action="store_true", help="a model cast these votes")
    parser.add_argument(
        "--keep-repeats",
        action="store_true",
        help="add votes even if another file brought the same ones",
    )
    parser.add_argument("--dry-run", action="store_true", help="report, and store nothing")


def _tell(lines: Sequence[str], warnings: Sequence[str]) -> None:
    for line in lines:
        say(line)
    for warning in warnings:
        say(f"Warning: {warning}")
