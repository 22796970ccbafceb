from typing import Any

from django.core.management.commands import migrate

from config.operations.first_tables import create_tables_if_new

_NOT_THE_WHOLE_WAY = ("app_label", "fake", "fake_initial", "plan", "check_unapplied", "prune")


class Command(migrate.Command):
    """Django's own, with a short cut for a new database."""

    def handle(self, *args: Any, **options: Any) -> None:
        if not any(options[name] for name in _NOT_THE_WHOLE_WAY):
            create_tables_if_new()
        super().handle(*args, **options)
