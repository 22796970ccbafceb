from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.timesince import timesince

from accounts.models import Person
from tasks.sources.authoring.models import Draft
from tasks.sources.reviewing.cases import case_of
from tasks.sources.reviewing.history import history_of, steps_of
from tasks.sources.reviewing.queues import queue_of

register = template.Library()


@register.inclusion_tag("reviewing/for_author.html")
def review_of(draft: Draft) -> dict[str, Any]:
    """For the author's page: the stage and the comments. Nothing until it is first handed in."""
    in_review = draft.state == Draft.State.IN_REVIEW
    case = case_of(set_id=draft.task_set_id, draft_id=draft.pk) if in_review else None
    return {
        "state": draft.state,
        "steps": steps_of(case) if case else (),
        "chapters": history_of(draft),
    }


@register.simple_tag
def tasks_to_review(person_id: int) -> int:
    return len(queue_of(Person.objects.get(pk=person_id)))


@register.filter
def waited(since: datetime) -> str:
    is_new = (timezone.now() - since).total_seconds() < 60
    return "under a minute" if is_new else timesince(since, depth=1)
