import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any

from blindgrade.errors import Refusal
from blindgrade.tables import write_csv
from config.management.base import DataCommand, say
from tasks.models import TaskSet
from tasks.sources.catalogue import task_set_named
from tasks.sources.parts import leaks, published, splitting
from tasks.sources.parts.standing import PARTS, not_split, parts_of, placed_tasks, sizes_of


class Command(DataCommand):
    help = "Split a task set into a public and a private part."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

        def action(name: str, purpose: str) -> ArgumentParser:
            added = actions.add_parser(name, help=purpose, description=purpose)
            added.add_argument("set_name", metavar="SET")
            return added

        draw = action("draw", "draw the public part at random, balanced by occupation")
        draw.add_argument("--public", metavar="SIZE", required=True, help="such as 44, or 20%%")
        draw.add_argument("--seed", metavar="N", type=int, help="random by default")
        move = action("move", "place tasks in a part, where no draw moves them")
        move.add_argument("task_ids", metavar="TASK_ID", nargs="+")
        move.add_argument("--to", choices=PARTS, required=True)
        move.add_argument(
            "--even-if-exported", action="store_true", help="though it cannot be unpublished"
        )
        action("list", "write each task and its part as CSV")
        action("exports", "write each export of the public part as CSV")
        back = action("take-back", "say that an export of the public part was never published")
        back.add_argument("export_id", metavar="ID", type=int, help="as `exports` lists it")

    def handle(self, *, action: str, set_name: str, **options: Any) -> None:
        task_set = task_set_named(set_name)
        if action == "exports":
            return _exports(task_set)
        if action == "take-back":
            gone = published.take_back(
                task_set=task_set, export_id=options["export_id"], actor=None
            )
            return say(f"That export of “{gone.name}” no longer counts as published.")
        if action == "draw":
            count, share = splitting.read_size(options["public"])
            split = splitting.draw_parts(
                task_set=task_set, count=count, share=share, seed=options["seed"], actor=None
            )
            say(f"Drew the parts with the seed {split.seed}.")
        elif action == "move":
            _move(task_set, options)
        else:
            _list(task_set)
        sizes = sizes_of(task_set)
        say(f"“{task_set}” has {sizes['public']:,} public and {sizes['private']:,} private tasks.")
        for warning in leaks.public_warnings(task_set):
            say(f"Warning, on the public part: {warning}")


def _move(task_set: TaskSet, options: dict[str, Any]) -> None:
    try:
        moved = splitting.move_tasks(
            task_set=task_set,
            task_ids=options["task_ids"],
            part=options["to"],
            even_if_exported=options["even_if_exported"],
            actor=None,
        )
    except splitting.AlreadyExported as warning:
        raise Refusal(f"{warning} Nothing was moved. To go on, add --even-if-exported.") from None
    say(splitting.what_moving_did(moved, options["to"]))


def _exports(task_set: TaskSet) -> None:
    rows = (
        [one.pk, one.name, one.tasks, one.exported_at.isoformat(timespec="seconds")]
        for one in published.exports_of(task_set)
    )
    _write(["id", "name", "tasks", "exported_at"], rows)


def _list(task_set: TaskSet) -> None:
    if parts_of(task_set) is None:
        raise not_split(task_set)
    rows = (
        [task.task_id, task.occupation, task.part, task.placed, exported_at]
        for task in placed_tasks(task_set.current_versions())
        for exported_at in [
            task.exported_at.isoformat(timespec="seconds") if task.exported_at else ""
        ]
    )
    _write(["task_id", "occupation", "part", "placed", "exported_at"], rows)


def _write(columns: list[str], rows: Iterable[list[Any]]) -> None:
    sys.stdout.buffer.write("".join(write_csv(columns, rows)).encode())
    sys.stdout.buffer.flush()
