"""Saying which O*NET tasks a task is an instance of, and what an occupation's title means."""

from collections.abc import Iterable

from django.db import transaction

from accounts import audit
from accounts.models import Occupation, Person
from accounts.occupations import suggestion_among
from blindgrade.errors import Refusal
from tasks.models import Task
from tasks.occupations.facts import Directory, Facts
from tasks.occupations.models import Meaning, OnetTask, Tie

MOST_TIES = 50
_LARGEST_NUMBER = 2**31 - 1


def onet_tasks_numbered(numbers: Iterable[int | str]) -> list[OnetTask]:
    """In the order given, each once. The numbers may be text, as the picker posts them."""
    wanted = list(dict.fromkeys(map(_as_number, numbers)))
    if len(wanted) > MOST_TIES:
        raise Refusal(f"A task can be tied to {MOST_TIES} O*NET tasks at most. Keep the closest.")
    found = OnetTask.objects.select_related("occupation").in_bulk(wanted, field_name="number")
    if unknown := [str(number) for number in wanted if number not in found]:
        raise Refusal(f"No imported O*NET task has the number {' or '.join(unknown)}.")
    return [found[number] for number in wanted]


def tied_to(task: Task) -> list[OnetTask]:
    ties = Tie.objects.filter(task=task).select_related("onet_task__occupation")
    return [tie.onet_task for tie in ties.order_by("onet_task__number")]


@transaction.atomic
def set_ties(*, task: Task, numbers: Iterable[int | str], actor: Person | None) -> None:
    """Replace the task's ties. They are no part of a version, so no study or grade is touched."""
    wanted = onet_tasks_numbered(numbers)
    Task.objects.select_for_update(no_key=True).get(pk=task.pk)
    before = tied_to(task)
    if set(wanted) == set(before):
        return
    Tie.objects.filter(task=task).exclude(onet_task__in=wanted).delete()
    Tie.objects.bulk_create(Tie(task=task, onet_task=one) for one in wanted if one not in before)
    audit.record(
        "task.tied",
        actor=actor,
        task_set=task.task_set_id,
        task=task.pk,
        onet_tasks=sorted(one.number for one in wanted),
    )


@transaction.atomic
def set_meaning(*, occupation: Occupation, means: str, actor: Person | None) -> Facts | None:
    """`means` is a published title or code. Empty text takes back what was said."""
    directory = Directory()
    before, directory.meanings = directory.meanings.get(occupation.key, ""), {}
    facts = directory.facts_for(means)
    if means.strip() and facts is None:
        near = suggestion_among(means, titles=(one.title for one in directory.all))
        advice = near or "Choose one from the list, or import O*NET’s and BLS’s files for more."
        raise Refusal(
            f"No known occupation has the title or code “{means.strip()[:200]}”. {advice}"
        )
    code = facts.code if facts else ""
    if code != before:
        if code:
            Meaning.objects.update_or_create(occupation=occupation, defaults={"code": code})
        else:
            Meaning.objects.filter(occupation=occupation).delete()
        audit.record("occupation.matched", actor=actor, title=occupation.title, code=code or None)
    return facts


def _as_number(given: int | str) -> int:
    text = str(given).strip()
    if not (text.isdecimal() and len(text) <= 10 and int(text) <= _LARGEST_NUMBER):
        raise Refusal(f"“{text[:40]}” is not the number of an O*NET task.")
    return int(text)
