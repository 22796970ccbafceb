from blindgrade.documents import ScrubRecord
from tasks.jobs.attempts import Attempt
from tasks.models import Preparation
from tasks.packets.preparing import prepare
from tasks.sources.scrub_records import keep_record


def prepare_file(attempt: Attempt) -> None:
    preparation = Preparation.objects.select_related("source").get(job_id=attempt.job_id)

    def keep(record: ScrubRecord) -> None:
        keep_record(preparation=preparation, record=record)

    prepare(preparation=preparation, attempt=attempt, keep_record=keep)
