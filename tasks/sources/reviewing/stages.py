"""Changing a set's stages. Approvals stand, and tasks in review move to where they are now due."""

from collections.abc import Collection

from django.db import transaction

from accounts import audit
from accounts.models import Person
from accounts.names import clean_name
from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted
from tasks.long_writes import import_transaction
from tasks.sources.authoring.models import Contributor
from tasks.sources.reviewing import procedures
from tasks.sources.reviewing.cases import cases_in
from tasks.sources.reviewing.models import Stage
from tasks.sources.reviewing.moving import move_on

MOST_STAGES = 10


def stages_of(set_id: int) -> list[Stage]:
    stored = Stage.objects.filter(task_set=set_id, is_removed=False).prefetch_related("reviewers")
    return list(stored) or procedures.usual_stages(set_id)


def stage_numbered(set_id: int, number: int) -> Stage | None:
    return next((stage for stage in stages_of(set_id) if stage.number == number), None)


@transaction.atomic
def add_stage(
    *,
    set_id: int,
    name: str,
    actor: Person | None,
    needs_expert: bool = False,
    reviewers: Collection[int] = (),
    position: int | None = None,
) -> Stage:
    """Last, unless it is given a position, from 1. Every task in review must pass it."""
    procedures.locked(set_id)
    count = len(stages_of(set_id))
    if count >= MOST_STAGES:
        raise Refusal(f"A set can have at most {MOST_STAGES} stages.")
    number = Stage.objects.filter(task_set=set_id).count() + 1
    stage = Stage(task_set_id=set_id, number=number, position=count + 1)
    _save(stage, name, needs_expert, reviewers, position)
    _record("review.stage-added", stage, actor)
    move_on(set_id=set_id, actor=actor)
    return stage


@transaction.atomic
def change_stage(
    *,
    stage: Stage,
    actor: Person | None,
    name: str | None = None,
    needs_expert: bool | None = None,
    reviewers: Collection[int] | None = None,
    position: int | None = None,
) -> Stage:
    """None leaves that as it is. No `reviewers` opens the stage to all the set's contributors."""
    stage = _current(stage)
    _save(stage, name, needs_expert, reviewers, position)
    _record("review.stage-changed", stage, actor)
    move_on(set_id=stage.task_set_id, actor=actor)
    return stage


@import_transaction()
def remove_stage(*, stage: Stage, actor: Person | None, expected: int | None = None) -> int:
    """Publishes the tasks that lacked only this stage, if they are no more than `expected`."""
    stage = _current(stage)
    others = [one for one in stages_of(stage.task_set_id) if one != stage]
    if not others:
        raise Refusal("A set needs at least one stage. Add another before you remove this one.")
    if expected is not None and (now := waiting_only_for(stage)) > expected:
        raise Refusal(
            f"Removing this stage would approve {counted(now, 'task')}, not the {expected:,} that "
            "you agreed to, so nothing was removed."
        )
    Stage.objects.filter(pk=stage.pk).update(is_removed=True)
    _renumber(others)
    published = move_on(set_id=stage.task_set_id, actor=actor)
    audit.record(
        "review.stage-removed",
        actor=actor,
        task_set=stage.task_set_id,
        stage=stage.name,
        tasks=published,
    )
    return published


def waiting_only_for(stage: Stage) -> int:
    return sum(case.stages_to_pass == [stage.pk] for case in cases_in([stage.task_set_id]))


def _current(stage: Stage) -> Stage:
    procedures.locked(stage.task_set_id)
    if current := stage_numbered(stage.task_set_id, stage.number):
        return current
    raise Refusal("This stage has been removed.")


def _save(
    stage: Stage,
    name: str | None,
    needs_expert: bool | None,
    reviewers: Collection[int] | None,
    position: int | None,
) -> None:
    others = [one for one in stages_of(stage.task_set_id) if one.pk != stage.pk]
    if name is not None:
        stage.name = clean_name(name, of="stage")
    if stage.name.casefold() in {one.name.casefold() for one in others}:
        raise Refusal(f"This set already has a stage called “{stage.name}”.")
    if position is not None and not 1 <= position <= len(others) + 1:
        raise Refusal(f"A stage’s position is from 1 to {len(others) + 1}.")
    if needs_expert is not None:
        stage.needs_expert = needs_expert
    stage.save()
    if reviewers is not None:
        known = {one.pk for one in nameable(stage)}
        if strangers := set(reviewers) - known:
            raise Refusal(f"Person {min(strangers)} is not in this set. Add them to it first.")
        stage.reviewers.set(reviewers)
    others.insert((position or stage.position) - 1, stage)
    _renumber(others)


def nameable(stage: Stage) -> list[Person]:
    """The set's contributors, and those it names who have left: dropping them could open it."""
    in_set = Contributor.objects.filter(task_set=stage.task_set_id).values("person")
    people = {*Person.objects.filter(pk__in=in_set), *stage.named}
    return sorted(people, key=lambda person: person.name)


def _renumber(stages: list[Stage]) -> None:
    for position, stage in enumerate(stages, 1):
        stage.position = position
    Stage.objects.bulk_update(stages, ["position"])


def _record(action: str, stage: Stage, actor: Person | None) -> None:
    audit.record(
        action,
        actor=actor,
        task_set=stage.task_set_id,
        stage=stage.name,
        position=stage.position,
        needs_expert=stage.needs_expert,
        reviewers=[person.pk for person in stage.named],
    )
