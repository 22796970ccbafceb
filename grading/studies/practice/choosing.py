"""Which task a practice pair is on, and which two deliverables."""

import random
from collections.abc import Collection
from itertools import permutations

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import PracticePair, Study
from grading.studies.controls.access import hold_unlocked
from tasks.models import TaskVersion
from tasks.models.task_sets import Withdrawal
from tasks.packets.assembly import assemble_packets
from tasks.sources.models import Origin
from tasks.sources.tells.scanning import queue_scans

MOST_PAIRS = 10


def versions_to_choose_from(study: Study) -> QuerySet[TaskVersion]:
    """Tasks of any set with two deliverables, but none that this study has compared or uses."""
    with_two = Origin.current().values("version").annotate(count=Count("pk")).filter(count__gte=2)
    newer = TaskVersion.objects.filter(pk__in=with_two.values("version"))
    taken = "version__task__identity"
    return (
        TaskVersion.objects.filter(pk__in=with_two.values("version"))
        .exclude(Exists(newer.filter(task=OuterRef("task"), number__gt=OuterRef("number"))))
        .exclude(pk__in=Withdrawal.objects.values("version"))
        .exclude(task__identity__in=study.comparisons.values(taken))
        .exclude(task__identity__in=study.practice_pairs.values(taken))
        .select_related("task__task_set", "occupation")
        .order_by("task__task_set__name", "occupation__key", "task_id")
    )


def add_practice_pair(
    *, study: Study, version: TaskVersion, actor: Person | None = None
) -> PracticePair:
    """The two are drawn blind, so that whoever writes the feedback cannot favour a system."""
    _check_can_add(study, version)
    packets = _packets_for(version, _draw(version))
    with transaction.atomic():
        study = hold_unlocked(study)
        _check_can_add(study, version)
        pair = PracticePair.objects.create(study=study, version=version, **packets)
        audit.record("practice.added", actor=actor, study=study.pk, pair=pair.pk)
    return pair


def draw_again(*, pair: PracticePair, actor: Person | None = None) -> None:
    shown = [pair.first.deliverable_id, pair.second.deliverable_id]
    packets = _packets_for(pair.version, _draw(pair.version, unlike=shown))
    with transaction.atomic():
        _hold_untried(pair, to="drawn again")
        PracticePair.objects.filter(pk=pair.pk).update(
            **packets, is_offered=False, expected_verdict=""
        )
        audit.record("practice.drawn-again", actor=actor, study=pair.study_id, pair=pair.pk)


@transaction.atomic
def remove_practice_pair(*, pair: PracticePair, actor: Person | None = None) -> None:
    _hold_untried(pair, to="removed")
    audit.record("practice.removed", actor=actor, study=pair.study_id, pair=pair.pk)
    PracticePair.objects.filter(pk=pair.pk).delete()


def _hold_untried(pair: PracticePair, *, to: str) -> None:
    hold_unlocked(pair.study)
    # Waits for a grader who is being given it now.
    list(PracticePair.objects.select_for_update().filter(pk=pair.pk))
    if pair.attempts.exists():
        raise Refusal(f"Graders have had this pair, so it cannot be {to}. Stop offering it.")


def _check_can_add(study: Study, version: TaskVersion) -> None:
    if study.state == Study.State.LOCKED:
        raise Refusal(f"The study “{study}” is locked, so it takes no more practice pairs.")
    task = version.task
    if study.practice_pairs.filter(version__task__identity=task.identity).exists():
        raise Refusal(f"The task “{task.external_id}” already has a practice pair.")
    if study.comparisons.filter(version__task__identity=task.identity).exists():
        raise Refusal(
            f"The task “{task.external_id}” is being graded in this study, and feedback on it "
            "would sway those verdicts. Choose a task that the study does not compare."
        )
    if study.practice_pairs.count() >= MOST_PAIRS:
        raise Refusal(f"A study can have at most {MOST_PAIRS} practice pairs.")


def _draw(version: TaskVersion, *, unlike: Collection[int | None] = ()) -> tuple[int, int]:
    """Two systems' deliverables where there are two systems, in a random order."""
    system_of = dict(Origin.current().filter(version=version).values_list("deliverable", "system"))
    pairs = [pair for pair in permutations(system_of, 2) if set(pair) != set(unlike)]
    if not pairs:
        has = "no other pair of deliverables" if unlike else "fewer than two deliverables"
        raise Refusal(f"The task “{version.task.external_id}” has {has}. Choose another task.")
    rivals = [(first, second) for first, second in pairs if system_of[first] != system_of[second]]
    return random.choice(rivals or pairs)


def _packets_for(version: TaskVersion, drawn: tuple[int, int]) -> dict[str, int]:
    packets = assemble_packets(
        task_set=version.task.task_set,
        deliverable_ids=drawn,
        version_ids=[version.pk],
        after_each_batch=queue_scans,
    )
    return {
        "references_id": packets.references_by_version[version.pk],
        "first_id": packets.by_deliverable[drawn[0]],
        "second_id": packets.by_deliverable[drawn[1]],
    }
