from django.apps import AppConfig
from django.db.backends.signals import connection_created


class TasksConfig(AppConfig):
    name = "tasks"

    def ready(self) -> None:
        from tasks.long_writes import outwait_long_writes  # noqa: PLC0415 (it needs the models)
        from tasks.prepared import keep_plans  # noqa: PLC0415

        connection_created.connect(outwait_long_writes)
        connection_created.connect(keep_plans)
