from django.apps import AppConfig


class StudiesConfig(AppConfig):
    name = "grading.studies"

    def ready(self) -> None:
        from grading.studies import written_tasks  # noqa: PLC0415 (it needs the models)
        from tasks.sources.reviewing.studies import connect  # noqa: PLC0415

        connect(written_tasks)
