import time
from argparse import ArgumentParser
from typing import Any

from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted
from config.management.base import DataCommand, say, study_named
from config.operations.deleting.deleting import delete, losses_of
from config.operations.deleting.files import files_to_remove
from tasks.jobs.attempts import recover_abandoned_jobs, run_job
from tasks.models import Job
from tasks.sources.catalogue import task_set_named


class Command(DataCommand):
    help = "Delete a whole study or task set, with the files that nothing else uses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=["study", "set"])
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--yes", action="store_true", help="without it, only say what would go")

    def handle(self, *, kind: str, name: str, yes: bool, **options: Any) -> None:
        subject = study_named(name) if kind == "study" else task_set_named(name)
        if not yes:
            losses = losses_of(subject)
            if lines := losses.in_words():
                say("\n  ".join([f"Deleting the {kind} “{subject}” takes with it:", *lines]))
            raise Refusal(
                losses.obstacle
                or "Nothing was deleted. It cannot be undone, so make a backup with "
                "`blindgrade backup FILE`, and then add --yes."
            )
        done = delete(subject=subject, typed_name=subject.name, actor=None)
        say("\n  ".join([f"The {kind} “{subject}” is deleted.", *done.losses.in_words()]))
        if done.job:
            _remove_files(done.job)


def _remove_files(job: Job) -> None:
    while job.state in (Job.State.QUEUED, Job.State.RUNNING) and not job.not_before:
        recover_abandoned_jobs()
        run_job(job.pk)  # unless a worker has it
        time.sleep(0.1)
        job.refresh_from_db()
    if job.state == Job.State.FAILED:
        raise Refusal(f"Its files were not removed: {job.error} Retry that on the jobs page.")
    if job.state != Job.State.DONE:
        cause = job.error or "A backup, a check or an import needs them for now."
        say(f"{counted(files_to_remove().count(), 'file')} left for a worker to remove. {cause}")
