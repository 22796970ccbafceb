from argparse import ArgumentParser
from typing import Any

from blindgrade.errors import Refusal
from config.management.base import DataCommand, say
from config.operations import storage_owner
from config.operations.deleting.files import retry_removals
from config.operations.stored_files import reaching_the_bucket


class Command(DataCommand):
    help = "Let this installation remove stored files, in place of one that is out of use."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--yes", action="store_true", help="without it, only say whose they are"
        )

    def handle(self, *, yes: bool, **options: Any) -> None:
        with reaching_the_bucket():
            if not yes and (cause := storage_owner.why_not_ours()):
                raise Refusal(cause)
            storage_owner.claim()
        retry_removals()
        say(
            "The stored files are this installation's. Deletions here remove those it does not use."
        )
