"""Reading a conversation's events."""

import json
from dataclasses import replace

from blindgrade.agent import events
from tasks.inference.models import Call, Event


def events_of(conversation_id: int, positions: range | None = None) -> list[events.Event]:
    """Each response has the ledger's cost, which follows corrected prices."""
    calls = Call.objects.filter(conversation=conversation_id, state=Call.State.ANSWERED)
    wanted = Event.objects.filter(conversation=conversation_id)
    if positions is not None:
        wanted = wanted.filter(position__gte=positions.start, position__lt=positions.stop)
    rows = list(wanted.values_list("pk", "content"))
    costs = dict(calls.values_list("event", "cost"))
    found = []
    for pk, content in rows:
        event = events.event_from_json(json.loads(content))
        if isinstance(event, events.Responded) and pk in costs:
            event = replace(event, cost=costs[pk])
        found.append(event)
    return found
