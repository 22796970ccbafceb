import signal
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tqdm import tqdm

from blindgrade.tables.problems import counted
from blindgrade.terminal import visible
from config.management.base import DataCommand, say
from config.management.stage_progress import stage_progress
from config.operations.backups.backing_up import back_up, whereabouts


class Command(DataCommand):
    help = (
        "Write the database, the files and the secret key to FILE. It is safe while graders work."
    )
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", metavar="FILE", type=Path, help="a new file, such as monday.tar"
        )
        parser.add_argument(
            "--skip-damaged", action="store_true", help="go on past a missing or damaged file"
        )

    def handle(self, *, file: Path, skip_damaged: bool, **options: Any) -> None:
        skipped = 0

        def tell(fault: str) -> None:
            nonlocal skipped
            skipped += 1
            tqdm.write(visible(f"{fault} It is left out."), file=sys.stderr)

        say(f"Backing up {whereabouts()}.")
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it tidies up
        try:
            made = back_up(
                path=file, on_damage=tell if skip_damaged else None, stages=stage_progress
            )
        finally:
            signal.signal(signal.SIGTERM, before)
        say(f"Wrote {file} ({tqdm.format_sizeof(file.stat().st_size, 'B')}): {made.summary()}.")
        if skipped:
            say(f"It lacks {counted(skipped, 'damaged file')}.")
        if not made.rows_in("tasks_task"):
            say("This installation has no tasks. Check BLINDGRADE_HOME and DATABASE_URL.")
        say("A backup says who made what, and holds people's sign-ins. Keep it private.")
