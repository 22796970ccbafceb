"""The most judgments that a grader gives. Lowering it never takes away a pair in hand."""

from django.db import transaction

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import Enrollment, Study
from grading.studies.controls.access import as_it_stands, hold_unlocked

LARGEST_QUOTA = 100_000


@transaction.atomic
def set_study_quota(*, study: Study, quota: int | None, actor: Person | None = None) -> None:
    """For every grader with no quota of their own. None sets no limit."""
    _check(quota, least=1)
    study = hold_unlocked(study)
    if study.quota != quota:
        audit.record("study.quota-set", actor=actor, study=study.pk, quota=quota, was=study.quota)
        study.quota = quota
        study.save(update_fields=["quota"])


@transaction.atomic
def set_grader_quota(
    *, enrollment: Enrollment, quota: int | None, actor: Person | None = None
) -> None:
    """None goes back to the study's, and 0 gives this grader nothing more."""
    _check(quota, least=0)
    study = hold_unlocked(enrollment.study)
    enrollment = as_it_stands(enrollment)
    if enrollment.quota != quota:
        audit.record(
            "grader.quota-set",
            actor=actor,
            study=study.pk,
            grader=enrollment.grader_id,
            quota=quota,
            was=enrollment.quota,
        )
        enrollment.quota = quota
        enrollment.save(update_fields=["quota"])


def read_quota(text: str) -> int | None:
    """A whole number, or else nothing or “none” for no quota."""
    text = text.strip()
    if text.lower() in ("", "none"):
        return None
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise Refusal(f"A quota is a whole number up to {LARGEST_QUOTA:,}, or none.")
    return int(text)


def _check(quota: int | None, *, least: int) -> None:
    if quota is not None and not least <= quota <= LARGEST_QUOTA:
        raise Refusal(f"This quota must be from {least} to {LARGEST_QUOTA:,}, not {quota:,}.")
