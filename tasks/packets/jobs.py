from tasks.jobs.attempts import Attempt
from tasks.models import Preparation
from tasks.packets.preparing import prepare


def prepare_file(attempt: Attempt) -> None:
    preparation = Preparation.objects.select_related("source").get(job_id=attempt.job_id)
    prepare(preparation=preparation, attempt=attempt)
