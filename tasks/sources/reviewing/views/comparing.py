"""The part of a page that shows what changed."""

from dataclasses import dataclass

from django.http import HttpRequest

from tasks.sources.authoring.models import Revision
from tasks.sources.reviewing.content.changes import Change, changes_between
from tasks.sources.reviewing.models import Round


@dataclass(frozen=True)
class Comparison:
    since: int
    choices: range
    changes: list[Change]


def number_in(typed: str | None) -> int | None:
    return int(typed) if typed and typed.isascii() and typed.isdigit() and len(typed) < 19 else None


def comparison(request: HttpRequest, round: Round, *, since: int) -> Comparison | None:
    """Against the round in `?since=`, or else the one given. None for a first round."""
    choices = range(1, round.number)
    if not choices:
        return None
    if (asked := number_in(request.GET.get("since"))) and asked in choices:
        since = asked
    old = Revision.objects.get(draft=round.draft_id, number=since)
    return Comparison(since, choices, changes_between(old, round.revision))
