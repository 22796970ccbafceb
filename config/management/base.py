import os
import sys
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from blindgrade.errors import Refusal
from blindgrade.limits import LARGEST_ID, LONGEST_TEXT
from blindgrade.tables.cells import storable
from blindgrade.terminal import visible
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
        check_arguments(options)
        say(f"Data folder: {settings.BLINDGRADE_HOME}")
        if self.migrates:
            migrate_if_needed()
        return super().execute(*args, **options)


def say(message: str = "") -> None:
    print(visible(message), file=sys.stderr, flush=True)


def check_arguments(options: Mapping[str, Any]) -> None:
    """Refuse what no database can hold. Each command has closer limits of its own."""
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if fault := _fault_in(value):
                raise Refusal(f"The argument “{name.replace('_', '-')}” {fault}.")


def _fault_in(value: object) -> str:
    if isinstance(value, int) and abs(value) > LARGEST_ID:
        return f"can have at most {len(str(LARGEST_ID)) - 1} digits"
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        return f"can have at most {LONGEST_TEXT:,} characters"
    # A file's name may be in any encoding. `Path.exists` would fail on a long text.
    if isinstance(value, str) and storable(value) != value and not os.path.lexists(value):
        return "holds a NUL character, or bytes that are not UTF-8 text"
    return ""


def study_named(name: str) -> Study:
    if study := Study.objects.filter(name__iexact=" ".join(name.split())).first():
        return study
    known = ", ".join(Study.objects.order_by("name").values_list("name", flat=True))
    advice = f"The studies are: {known}." if known else "Make one with `blindgrade study create`."
    raise Refusal(f"There is no study named “{name}”. {advice}")
