"""A set's way of reviewing, and its targets."""

from django.db import transaction

from accounts import audit
from accounts.models import Person
from accounts.occupations import occupation_titled
from blindgrade.errors import Refusal
from blindgrade.printable import is_printable
from tasks.sources.reviewing.models import Procedure, Stage, Target

MOST_HOLD_HOURS = 24 * 90
HIGHEST_TARGET = 100_000
LONGEST_TITLE = 255
_USUAL_STAGES = {"Generalist": False, "Occupation expert": True, "Final review": False}


def procedure_of(set_id: int) -> Procedure:
    """The usual one, unsaved, until the set first needs its own."""
    return Procedure.objects.filter(pk=set_id).first() or Procedure(task_set_id=set_id)


def usual_stages(set_id: int) -> list[Stage]:
    return [
        Stage(task_set_id=set_id, number=at, position=at, name=name, needs_expert=needs_expert)
        for at, (name, needs_expert) in enumerate(_USUAL_STAGES.items(), 1)
    ]


def locked(set_id: int) -> Procedure:
    """The row as it now is, stored with its stages if need be, until the transaction ends."""
    rows = Procedure.objects.select_for_update(no_key=True)
    procedure, is_new = rows.get_or_create(task_set_id=set_id)
    if is_new:
        Stage.objects.bulk_create(usual_stages(set_id))
    return procedure


@transaction.atomic
def set_rules(
    *,
    set_id: int,
    actor: Person | None,
    allows_several_stages: bool | None = None,
    hold_hours: int | None = None,
    target: int | None = None,
) -> None:
    """None leaves a rule as it is. Approvals that were given under the old rules stand."""
    if hold_hours is not None and not 1 <= hold_hours <= MOST_HOLD_HOURS:
        raise Refusal(f"A reviewer can hold a task for 1 to {MOST_HOLD_HOURS:,} hours.")
    _check_target(target)
    procedure = locked(set_id)
    given = {
        "allows_several_stages": allows_several_stages,
        "hold_hours": hold_hours,
        "target": target,
    }
    changes = {k: new for k, new in given.items() if new not in (None, getattr(procedure, k))}
    if changes:
        Procedure.objects.filter(pk=set_id).update(**changes)
        audit.record("review.rules-set", actor=actor, task_set=set_id, **changes)


@transaction.atomic
def set_target(*, set_id: int, occupation: str, tasks: int | None, actor: Person | None) -> None:
    """None puts the occupation back on the set's own target."""
    _check_target(tasks)
    title = " ".join(occupation.split())
    if not 0 < len(title) <= LONGEST_TITLE or not is_printable(title):
        raise Refusal(f"Name the occupation, in at most {LONGEST_TITLE} characters.")
    locked(set_id)
    row = occupation_titled(title)
    if tasks is None:
        Target.objects.filter(task_set=set_id, occupation=row).delete()
    else:
        Target.objects.update_or_create(
            task_set_id=set_id, occupation=row, defaults={"tasks": tasks}
        )
    audit.record(
        "review.target-set", actor=actor, task_set=set_id, occupation=row.title, tasks=tasks
    )


def _check_target(tasks: int | None) -> None:
    if tasks is not None and not 0 <= tasks <= HIGHEST_TARGET:
        raise Refusal(f"A target is from 0 to {HIGHEST_TARGET:,} tasks.")
