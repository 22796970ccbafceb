import sys
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from blindgrade.errors import Refusal
from config.operations.database import migrate_if_needed
from grading.models import Study


class DataCommand(BaseCommand):
    """Works on an empty data folder, and keeps standard output for data."""

    migrates = True
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        say(f"Data folder: {settings.BLINDGRADE_HOME}")
        if self.migrates:
            migrate_if_needed()
        return super().execute(*args, **options)


def say(message: str = "") -> None:
    print(message, file=sys.stderr, flush=True)


def study_named(name: str) -> Study:
    if study := Study.objects.filter(name__iexact=" ".join(name.split())).first():
        return study
    known = ", ".join(Study.objects.order_by("name").values_list("name", flat=True))
    advice = f"The studies are: {known}." if known else "Make one with `blindgrade study create`."
    raise Refusal(f"There is no study named “{name}”. {advice}")
