import sys
from argparse import ArgumentParser
from typing import Any

from blindgrade.errors import Refusal
from blindgrade.tables import write_csv
from blindgrade.tables.problems import counted
from config.management.base import DataCommand, say
from tasks.models import TaskSet
from tasks.sources.catalogue import task_set_named
from tasks.sources.parts import splitting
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
        move = action("move", "move tasks to the other part")
        move.add_argument("task_ids", metavar="TASK_ID", nargs="+")
        move.add_argument("--to", choices=PARTS, required=True)
        move.add_argument(
            "--even-if-exported", action="store_true", help="though it cannot be unpublished"
        )
        action("list", "write each task and its part as CSV")

    def handle(self, *, action: str, set_name: str, **options: Any) -> None:
        task_set = task_set_named(set_name)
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
    say(f"Moved {counted(moved, 'task')}.")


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
    lines = write_csv(["task_id", "occupation", "part", "placed", "exported_at"], rows)
    sys.stdout.buffer.write("".join(lines).encode())
    sys.stdout.buffer.flush()
