import sys
from typing import Any

from tqdm import tqdm

from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted
from config.management.base import DataCommand, say
from config.management.stage_progress import stage_progress
from config.operations.verifying import faults
from grading.models import Judgment
from tasks.models import Blob


class Command(DataCommand):
    help = "Check every stored file and the data's own rules. It is safe while graders work."

    def handle(self, **options: Any) -> None:
        found = 0
        for fault in faults(stages=stage_progress):
            tqdm.write(fault, file=sys.stdout)
            found += 1
        if found:
            sys.stdout.flush()
            raise Refusal(
                f"Found {counted(found, 'fault')}. Nothing was changed. A file can be put back "
                "from any backup that has it; for other faults, restore one from before them."
            )
        files, judgments = Blob.objects.count(), Judgment.objects.count()
        say(f"No faults in {counted(files, 'file')} and {counted(judgments, 'judgment')}.")
