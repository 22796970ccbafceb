from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from blindgrade.tables.problems import counted
from config.management.base import DataCommand, say
from config.management.stage_progress import stage_progress
from config.operations.backups.restoring import restore


class Command(DataCommand):
    help = "Fill an empty installation from a backup, whichever database and storage made it."
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="from `blindgrade backup`")

    def handle(self, *, file: Path, **options: Any) -> None:
        restored = restore(path=file, stages=stage_progress)
        say(f"Restored {restored.manifest.summary()}.")
        if restored.skipped_files:
            say(
                f"The backup was made without {counted(restored.skipped_files, 'damaged file')}. "
                "`blindgrade verify` says what that affects."
            )
        if not restored.keeps_sign_ins:
            say("BLINDGRADE_SECRET_KEY is not the backup's key, so everyone must sign in again.")
        say("Check it with `blindgrade verify`, and start it with `blindgrade serve`.")
