"""Leaving a grader's judgments out of the results, and finding others to give them again."""

from django.db import transaction
from django.db.models import Max

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import Enrollment, Judgment, Seat, Study
from grading.studies.controls.access import as_it_stands, hold_open
from grading.studies.controls.counts import is_void
from grading.studies.expert_sample import spare_seats_outside_sample
from grading.workspace.eligibility import assignments_of
from grading.workspace.leases import take_back

LONGEST_REASON = 1_000


@transaction.atomic
def exclude_grader(*, enrollment: Enrollment, reason: str, actor: Person | None = None) -> int:
    """Returns how many judgments that leaves out. They are kept, and the grader gets no more."""
    reason = " ".join(reason.replace("\x00", "").split())
    if not reason:
        raise Refusal("Give the reason for excluding this grader.")
    if len(reason) > LONGEST_REASON:
        raise Refusal(
            f"The reason has {len(reason):,} characters. Shorten it to {LONGEST_REASON:,}."
        )
    study = hold_open(enrollment.study)
    enrollment = as_it_stands(enrollment)
    if enrollment.is_excluded:
        raise Refusal(f"This grader is already excluded: {enrollment.exclusion_reason}")
    take_back(assignments_of(enrollment))
    return _change(study, enrollment, reason, "grader.excluded", actor)


@transaction.atomic
def include_grader(*, enrollment: Enrollment, actor: Person | None = None) -> int:
    """Undo an exclusion. Returns how many judgments count again."""
    study = hold_open(enrollment.study)
    enrollment = as_it_stands(enrollment)
    if not enrollment.is_excluded:
        raise Refusal("This grader is not excluded, so there is nothing to undo.")
    return _change(study, enrollment, "", "grader.included", actor)


def _change(
    study: Study, enrollment: Enrollment, reason: str, action: str, actor: Person | None
) -> int:
    enrollment.exclusion_reason = reason
    enrollment.save(update_fields=["exclusion_reason"])
    settle_replacements(study)
    own = Judgment.standing().filter(comparison__study=study, grader=enrollment.grader_id)
    judgments = own.count()
    audit.record(
        action,
        actor=actor,
        study=study.pk,
        grader=enrollment.grader_id,
        judgments=judgments,
        **({"reason": reason} if reason else {}),
    )
    return judgments


def settle_replacements(study: Study) -> None:
    """Each planned seat heads a chain of replacements, which needs one judgment that counts."""
    void = {seat.pk: seat for seat in study.seats.filter(is_void())}
    replacement_of = {seat.replaces_id: seat for seat in study.seats.exclude(replaces=None)}
    needed: list[int] = []
    unreplaced: list[Seat] = []
    for seat in [one for one in void.values() if one.replaces_id is None]:
        while seat.pk in void and seat.pk in replacement_of:
            seat = replacement_of[seat.pk]
            needed.append(seat.pk)
        if seat.pk in void:
            unreplaced.append(seat)
    study.seats.filter(pk__in=needed).update(is_spare=False)
    spare = study.seats.exclude(replaces=None).exclude(pk__in=needed)
    # One that somebody has begun stays, so that their hour can still count.
    spare.filter(assignments=None).delete()
    spare.update(is_spare=True)
    _replace(study, unreplaced)
    spare_seats_outside_sample(study)


def _replace(study: Study, seats: list[Seat]) -> None:
    last_number = dict(study.seats.values_list("comparison").annotate(Max("number")))
    replacements = []
    for seat in seats:
        last_number[seat.comparison_id] += 1
        replacements.append(
            Seat(
                study=study,
                comparison_id=seat.comparison_id,
                occupation_id=seat.occupation_id,
                number=last_number[seat.comparison_id],
                # The same sides keep the balance, and the same priority fills the gap first.
                display_order=seat.display_order,
                priority=seat.priority,
                is_withdrawn=seat.is_withdrawn,
                replaces=seat,
            )
        )
    Seat.objects.bulk_create(replacements)
