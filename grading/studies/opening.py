"""A study's steps from draft to open to locked."""

import random
from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import Candidate, Comparison, Seat, Study
from grading.studies.blinding.report import report_of
from grading.studies.blinding.standing import Status
from grading.studies.blinding.withholding import withhold, withhold_in_open_studies
from grading.studies.contents import contents_of
from grading.studies.exclusions import withdraw_excluded_seats
from grading.studies.holds import failed_files, held_packet_ids
from grading.studies.models import Dropout, HeldAtLock
from grading.studies.planning import Plan, plan_study
from grading.studies.seating import draw_seats
from tasks.jobs.queueing import retry_jobs
from tasks.packets.assembly import PacketIds, assemble_packets
from tasks.sources.tells.scanning import queue_scans


def prepare_study(*, study: Study) -> None:
    """Queue a draft's files, so that trouble shows before it opens, and retry the held ones.

    Scans that failed, or that older patterns made, run again too.
    """
    if study.state == Study.State.LOCKED:
        return
    if study.state == Study.State.DRAFT:
        _assemble(study, plan_study(study))
    contents = contents_of(study)
    held = [f for f in failed_files(contents) if f.packet_id not in contents.excluded_packet_ids]
    report = report_of(contents)
    unscannable = [row.standing.job_id for row in report.select(view=Status.UNSCANNABLE)]
    retry(
        # One that has its preview waits only for a choice, and would likely come out the same.
        preparation_job_ids=[f.preparation.job_id for f in held if not f.preparation.unreleased_id],
        scan_job_ids=[*filter(None, unscannable), *report.outdated_job_ids],
    )


def retry(*, preparation_job_ids: Collection[int] = (), scan_job_ids: Collection[int] = ()) -> None:
    """It locks jobs and then studies, as a scan's end does, so it refuses to run in a transaction
    that might hold either."""
    if preparation_job_ids or scan_job_ids:
        with transaction.atomic(durable=True):
            retry_jobs(job_ids=preparation_job_ids, even_if_done=scan_job_ids)
            withhold_in_open_studies()


def open_study(*, study: Study, actor: Person | None = None) -> Study:
    """Fix the comparisons and seats. Each can be graded as soon as its own files are prepared."""
    if study.state == Study.State.DRAFT:
        _assemble(study, plan_study(study))  # the slow part, before the lock is taken
        retry(scan_job_ids=report_of(contents_of(study)).outdated_job_ids)
    return _open(study, actor)


@transaction.atomic
def _open(study: Study, actor: Person | None) -> Study:
    study = Study.objects.select_for_update().get(pk=study.pk)
    if study.state == Study.State.LOCKED:
        raise Refusal(f"The study “{study}” is locked, and cannot open again.")
    if study.state == Study.State.OPEN:
        return study
    plan = plan_study(study)
    if not plan.comparisons:
        raise Refusal(
            f"The study “{study}” has no comparisons: no task has a deliverable both by the "
            f"baseline “{plan.lineup.baseline}” and by one of its systems."
        )
    _create_comparisons(study, plan, _assemble(study, plan))
    Dropout.objects.bulk_create(plan.dropouts)
    withdraw_excluded_seats(study)
    withhold(study)
    study.state, study.opened_at = Study.State.OPEN, timezone.now()
    study.save(update_fields=["state", "opened_at"])
    audit.record("study.opened", actor=actor, study=study.pk, comparisons=len(plan.comparisons))
    return study


@transaction.atomic
def lock_study(*, study: Study, actor: Person | None = None) -> Study:
    study = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    if study.state == Study.State.DRAFT:
        raise Refusal(f"The study “{study}” has not opened, so there is nothing to lock.")
    if study.state == Study.State.OPEN:
        held = held_packet_ids(contents_of(study))
        HeldAtLock.objects.bulk_create(HeldAtLock(study=study, packet_id=pk) for pk in held)
        study.state, study.locked_at = Study.State.LOCKED, timezone.now()
        study.save(update_fields=["state", "locked_at"])
        audit.record("study.locked", actor=actor, study=study.pk)
    return study


def _assemble(study: Study, plan: Plan) -> PacketIds:
    return assemble_packets(
        task_set=study.task_set,
        deliverable_ids=plan.deliverable_ids,
        version_ids=plan.version_ids,
        after_each_batch=queue_scans,
    )


def _create_comparisons(study: Study, plan: Plan, packets: PacketIds) -> None:
    draw = random.Random(study.seed)
    # Shuffled, so that the order of the rows says nothing of their systems.
    planned = draw.sample(plan.comparisons, len(plan.comparisons))
    comparisons = Comparison.objects.bulk_create(
        Comparison(
            study=study,
            version=one.version,
            references_id=packets.references_by_version[one.version.pk],
        )
        for one in planned
    )
    seat_draws = draw_seats(planned, graders=study.graders_per_comparison, draw=draw)
    candidates: list[Candidate] = []
    seats: list[Seat] = []
    for comparison, one, draws in zip(comparisons, planned, seat_draws, strict=True):
        system, baseline = draw.sample([0, 1], 2)
        candidates += [
            Candidate(
                comparison=comparison,
                position=position,
                deliverable_id=deliverable,
                packet_id=packets.by_deliverable[deliverable],
            )
            for position, deliverable in sorted(
                [(system, one.deliverable_id), (baseline, one.baseline_deliverable_id)]
            )
        ]
        seats += [
            Seat(
                study=study,
                comparison=comparison,
                number=number,
                display_order=[system, baseline] if seat.system_first else [baseline, system],
                priority=seat.priority,
            )
            for number, seat in enumerate(draws, start=1)
        ]
    Candidate.objects.bulk_create(candidates)
    Seat.objects.bulk_create(seats)
