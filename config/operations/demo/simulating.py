import time
from collections.abc import Iterator

from grading.models import Assignment, Study
from grading.studies.inviting import enroll
from grading.workspace.leases import claim_next

WORK_SECONDS, REST_SECONDS = 2, 0.25


def assignments_of(email: str, study: Study) -> Iterator[Assignment]:
    """All that a simulated grader is given. The caller submits each before taking the next."""
    person = enroll(study=study, email=email, any_occupation=True)
    rested_at = time.monotonic()
    while assignment := claim_next(person=person):
        yield assignment
        # SQLite's waiting writers only poll, so an unbroken run would lock the worker out.
        if time.monotonic() - rested_at > WORK_SECONDS:
            time.sleep(REST_SECONDS)
            rested_at = time.monotonic()
