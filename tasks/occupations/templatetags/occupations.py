from typing import Any

from django import template

from tasks.models import TaskVersion
from tasks.occupations.facts import facts_for
from tasks.occupations.tying import tied_to

register = template.Library()


@register.filter
def dollars(amount: float | None) -> str:
    """In the largest unit that keeps it above 1, from millions up."""
    if amount is None:
        return "–"
    for unit, size in (("trillion", 1e12), ("billion", 1e9), ("million", 1e6)):
        if amount >= size:
            return f"${amount / size:,.2f}\xa0{unit}"
    return f"${amount:,.0f}"


@register.inclusion_tag("occupations/task_ties.html", takes_context=True)
def onet_ties(context: template.Context, version: TaskVersion) -> dict[str, Any]:
    """The card on a task's page."""
    facts = facts_for(version.occupation.title) if version.occupation else None
    return {
        "csrf_token": context.get("csrf_token"),
        "version": version,
        "chosen": tied_to(version.task),
        "facts": facts,
        "value": facts.value_of(version.expert_hours) if facts else None,
    }
