from typing import Any

from django.core.management.base import BaseCommand

from blindgrade.errors import Refusal
from config.management.base import DataCommand
from config.operations.doctor import CHECKS, Health, examine


class Command(BaseCommand):
    help = "Check what Blindgrade depends on, and say how to mend what is missing."
    requires_system_checks = []
    suppressed_base_arguments = DataCommand.suppressed_base_arguments

    def handle(self, **options: Any) -> None:
        failed = []
        for name, check in CHECKS.items():
            finding = examine(check)
            print(f"{finding.health:8} {name}: {finding.words}", flush=True)
            if finding.health is Health.FAILED:
                failed.append(name)
        if failed:
            raise Refusal(f"To mend: {', '.join(failed)}.")
